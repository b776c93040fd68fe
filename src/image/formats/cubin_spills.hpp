#pragma once

// From CUDA 12.6 on, ptxas marks each instruction that spills a register or loads it back.

#include <cukload/signature.hpp>

#include "image/formats/elf_file.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace cukload::detail {

/// The offsets of a function's spill instructions within its `.text.SYMBOL` section, in ascending order.
[[nodiscard]] std::vector<std::uint32_t> spill_offsets(const ElfFile& elf, std::string_view symbol);

/// Whether this CUDA version (13000 for 13.0) marks spills in a form that cukload reads, for this architecture.
[[nodiscard]] constexpr bool marks_spills(int cuda_version, int architecture) noexcept {
  // Older GPUs' instructions have another encoding, which isn't read.
  return cuda_version >= 12060 && architecture >= 70;
}

/// Adds up the bytes that marked instructions move.
class SpillCounter {
public:
  SpillCounter(const ElfFile& elf, std::span<const ElfSymbol> symbols, int architecture);

  /// The spills of the kernel with this symbol number, including those of the functions that it calls directly or
  /// through other functions. Returns nothing if any of that code was built without the marks.
  [[nodiscard]] std::optional<Spills> of(std::uint32_t kernel);

private:
  [[nodiscard]] std::optional<Spills> own(std::uint32_t function);
  [[nodiscard]] std::optional<Spills> count(const ElfSymbol& function);

  std::span<const ElfSymbol> symbols_;
  int architecture_;
  std::unordered_map<std::string_view, const ElfSection*> unread_infos_;  ///< By symbol.
  std::unordered_multimap<std::uint32_t, std::uint32_t> callees_;
  std::unordered_map<std::uint32_t, std::optional<Spills>> counted_;
  /// Limits the walk of the call graph, which could take quadratic time for many kernels. Once the steps run out,
  /// spills are unknown.
  std::uint64_t steps_left_;
};

}  // namespace cukload::detail
