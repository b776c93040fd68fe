#include <cukload/listing.hpp>

#include "inspect/opcode.hpp"
#include "inspect/sass_text.hpp"

#include <map>
#include <tuple>

namespace cukload {
namespace {

/// A function's code ends with a branch to itself that is never reached, and is then filled up with NOPs.
bool begins_padding(const SassInstruction& instruction) {
  return instruction.opcode == "BRA" && instruction.predicate.empty() && instruction.operands.starts_with('`') &&
         detail::named_labels(instruction.operands) == std::vector<std::string_view>{instruction.label};
}

std::string describe(detail::AccessSpace space, int bits, std::string_view detail) {
  std::string kind(space == detail::AccessSpace::none ? detail : to_string(space));
  if (bits > 0) kind += (kind.empty() ? "" : " ") + std::to_string(bits) + "-bit";
  return kind;
}

}  // namespace

std::vector<MixEntry> instruction_mix(const SassListing& listing) {
  std::map<std::tuple<detail::OpcodeGroup, detail::AccessSpace, int, std::string_view>, std::size_t> counts;
  bool in_padding = false;
  for (const SassInstruction& instruction : listing.instructions) {
    in_padding = begins_padding(instruction) || (in_padding && instruction.opcode == "NOP");
    if (in_padding) continue;
    const detail::OpcodeClass opcode = detail::classify(instruction.opcode);
    ++counts[{opcode.group, opcode.space, opcode.bits, opcode.detail}];
  }
  std::vector<MixEntry> mix;
  mix.reserve(counts.size());
  for (const auto& [key, count] : counts) {
    const auto& [group, space, bits, detail] = key;
    mix.push_back({.group = std::string(to_string(group)), .kind = describe(space, bits, detail), .count = count});
  }
  return mix;
}

}  // namespace cukload
