// NVIDIA's own code, for each target, as a check of the control code's layout and of the table of opcodes.

#include <cukload/binary.hpp>
#include <cukload/listing.hpp>

#include "harness/check.hpp"
#include "harness/toolkit.hpp"
#include "inspect/opcode.hpp"

#include <algorithm>
#include <map>

namespace cukload::test {

namespace {

struct Tally {
  std::size_t instructions = 0;
  std::size_t unclassified = 0;
  std::size_t loads = 0;
  std::size_t unguarded_loads = 0;
  std::size_t waits = 0;
  std::size_t waits_without_setter = 0;

  void add(const SassListing& listing) {
    // Loads finish in order, so a later one's barrier covers those before it.
    std::size_t uncovered = 0;
    for (const SassInstruction& instruction : listing.instructions) {
      ++instructions;
      if (detail::classify(instruction.opcode).group == detail::OpcodeGroup::other && instruction.opcode != "NOP")
        ++unclassified;
      if (detail::mnemonic(instruction.opcode) == "LDG") {
        ++loads;
        uncovered = instruction.control.write_barrier ? 0 : uncovered + 1;
      }
      waits += instruction.waits.size();
      for (const BarrierWait& wait : instruction.waits) waits_without_setter += wait.setters.empty() ? 1U : 0U;
    }
    unguarded_loads += uncovered;
  }
};

std::filesystem::path curand() { return toolkit().nvrtc.parent_path() / "libcurand.so.10"; }

}  // namespace

TEST_CASE("cuRAND's loads set barriers, its waits have setters, and its opcodes are known") {
  if (skip_without_nvdisasm() || skip_if(!exists(curand()), "there is no libcurand")) return;
  const Binary library = Binary::file(curand());
  std::map<std::string, Tally> tallies;
  for (std::size_t index = 0; index < library.members().size(); ++index) {
    const MemberInfo& member = library.members()[index];
    const bool is_before_turing = member.target.size() == 5 && member.target < "sm_75";
    if (member.kind != MemberKind::cubin || is_before_turing || tallies[member.target].loads > 0) continue;
    const Image cubin = library.image(index);
    DisassembleOptions options;
    for (std::size_t kernel = 0; kernel < cubin.kernels().size(); kernel += 8)
      options.kernels.push_back(cubin.kernels()[kernel].symbol);
    for (const SassListing& listing : disassemble(cubin, options)) tallies[member.target].add(listing);
  }
  CHECK(tallies.size() >= 4);
  for (const auto& entry : tallies) {
    CAPTURE(entry.first);
    const Tally& tally = entry.second;
    CHECK(tally.loads > 0);
    CHECK(tally.unguarded_loads == 0);
    CHECK(tally.waits_without_setter * 100 < tally.waits);
    CHECK(tally.unclassified * 1000 < tally.instructions);
  }
}

}  // namespace cukload::test
