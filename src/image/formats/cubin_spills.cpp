#include "image/formats/cubin_spills.hpp"

#include "image/formats/nv_info.hpp"

#include <algorithm>
#include <string>
#include <unordered_set>

namespace cukload::detail {
namespace {

struct SpillAnnotations {
  std::vector<std::uint32_t> offsets{};
  bool understood = true;
  int cuda_version = 0;
};

SpillAnnotations read_spill_annotations(const ElfSection& info) {
  constexpr std::uint32_t spill_or_refill = 1;
  SpillAnnotations marks;
  for (const InfoAttribute& attribute : read_attributes(info.content)) {
    const auto code = static_cast<InfoCode>(attribute.code);
    if (code == InfoCode::cuda_version) {
      const auto tenths = static_cast<int>(attribute.word(0) & 0xFFFFU);
      marks.cuda_version = tenths / 10 * 1000 + tenths % 10 * 10;
    }
    if (code != InfoCode::annotations) continue;
    // Each annotation is a kind and an offset. An unknown kind may have another length.
    for (std::uint64_t word = 0; marks.understood && word + 1 < attribute.value.size() / 4; word += 2) {
      marks.understood = attribute.word(word) == spill_or_refill;
      if (marks.understood) marks.offsets.push_back(attribute.word(word + 1));
    }
  }
  return marks;
}

struct EncodedInstruction {
  std::uint64_t low;
  std::uint64_t high;
};

/// Counts local loads and stores only. Spills to shared memory, which a kernel can ask for, aren't counted.
void add(Spills& spills, const EncodedInstruction& instruction) noexcept {
  constexpr std::uint64_t store_local = 0x187;
  constexpr std::uint64_t load_local = 0x183;
  const std::uint64_t opcode = instruction.low & 0x1FFU;
  // U8, S8, U16, S16, then 32, 64 and 128 bits.
  const std::uint64_t width = (instruction.high >> 9U) & 7U;
  const std::size_t bytes = std::size_t{1} << (width < 4 ? width / 2 : width - 2);
  if (opcode == store_local) spills.store_bytes += bytes;
  if (opcode == load_local) spills.load_bytes += bytes;
}

}  // namespace

std::vector<std::uint32_t> spill_offsets(const ElfFile& elf, std::string_view symbol) {
  const ElfSection* info = elf.find(std::string(function_info_prefix).append(symbol));
  if (info == nullptr) return {};
  std::vector<std::uint32_t> offsets = read_spill_annotations(*info).offsets;
  std::ranges::sort(offsets);
  return offsets;
}

SpillCounter::SpillCounter(const ElfFile& elf, std::span<const ElfSymbol> symbols, int architecture)
    : symbols_(symbols), architecture_(architecture), steps_left_(elf.file().size()) {
  for (const ElfSection& section : elf.sections()) {
    if (section.name.starts_with(function_info_prefix))
      unread_infos_.emplace(section.name.substr(function_info_prefix.size()), &section);
  }
  const ElfSection* graph = elf.find(".nv.callgraph");
  if (graph == nullptr) return;
  // Direct calls are the first list of pairs. Each list begins with a pair whose caller is 0.
  for (std::uint64_t offset = 8; offset + 8 <= graph->content.size(); offset += 8) {
    const auto caller = graph->content.read<std::uint32_t>(offset, "the call graph");
    const auto callee = graph->content.read<std::uint32_t>(offset + 4, "the call graph");
    if (caller == 0) break;
    if (callee < symbols_.size()) callees_.emplace(caller, callee);
  }
}

std::optional<Spills> SpillCounter::of(std::uint32_t kernel) {
  Spills total;
  std::vector<std::uint32_t> reached{kernel};
  std::unordered_set<std::uint32_t> seen{kernel};
  for (std::size_t index = 0; index < reached.size(); ++index) {
    const std::optional<Spills> spills = own(reached[index]);
    if (!spills) return std::nullopt;
    total.store_bytes += spills->store_bytes;
    total.load_bytes += spills->load_bytes;
    for (auto [call, end] = callees_.equal_range(reached[index]); call != end; ++call) {
      if (steps_left_ == 0) return std::nullopt;
      --steps_left_;
      if (seen.insert(call->second).second) reached.push_back(call->second);
    }
  }
  return total;
}

std::optional<Spills> SpillCounter::own(std::uint32_t function) {
  const auto [entry, is_new] = counted_.try_emplace(function);
  if (is_new) entry->second = count(symbols_[function]);
  return entry->second;
}

std::optional<Spills> SpillCounter::count(const ElfSymbol& function) {
  // A function with no section either belongs to the driver, as printf does, or lies in its caller's section and is
  // counted there.
  const auto info = unread_infos_.extract(function.name);
  if (!info || function.section == nullptr) return Spills{};
  const SpillAnnotations marks = read_spill_annotations(*info.mapped());
  if (!marks.understood || !marks_spills(marks.cuda_version, architecture_)) return std::nullopt;
  const ByteView& code = function.section->content;
  Spills spills;
  for (const std::uint32_t offset : marks.offsets) {
    if (!lies_within(offset, sizeof(EncodedInstruction), code.size())) return std::nullopt;
    add(spills, code.read<EncodedInstruction>(offset, "an instruction"));
  }
  return spills;
}

}  // namespace cukload::detail
