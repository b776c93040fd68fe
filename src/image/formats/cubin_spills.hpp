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

/// Where a function's marked instructions are within its `.text.SYMBOL` section, in rising order.
[[nodiscard]] std::vector<std::uint32_t> spill_offsets(const ElfFile& elf, std::string_view symbol);

/// Whether the code that this CUDA (13000 for 13.0) makes for an architecture tells its spills by itself.
[[nodiscard]] constexpr bool marks_spills(int cuda_version, int architecture) noexcept {
  // Older GPUs' instructions have another encoding, which isn't read.
  return cuda_version >= 12060 && architecture >= 70;
}

/// Adds up the bytes that marked instructions move.
class SpillCounter {
public:
  SpillCounter(const ElfFile& elf, std::span<const ElfSymbol> symbols, int architecture);

  /// Those of a kernel, given by its symbol's number, and of the functions that it calls by name.
  /// Nothing if one of them has no marks to go by.
  [[nodiscard]] std::optional<Spills> of(std::uint32_t kernel);

private:
  [[nodiscard]] std::optional<Spills> own(std::uint32_t function);
  [[nodiscard]] std::optional<Spills> count(const ElfSymbol& function);

  std::span<const ElfSymbol> symbols_;
  int architecture_;
  std::unordered_map<std::string_view, const ElfSection*> unread_infos_;  ///< By symbol.
  std::unordered_multimap<std::uint32_t, std::uint32_t> callees_;
  std::unordered_map<std::uint32_t, std::optional<Spills>> counted_;
  /// Many kernels over one large call graph would take quadratic time. Once this runs out, spills are unknown.
  std::uint64_t steps_left_;
};

}  // namespace cukload::detail
