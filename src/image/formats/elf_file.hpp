#pragma once

#include "image/formats/byte_view.hpp"

#include <elf.h>

#include <cstdint>
#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view elf_magic = ELFMAG;

struct ElfSection {
  std::string_view name{};
  Elf64_Shdr header{};
  ByteView content{};  ///< Empty for a section that takes no room in the file.
};

struct ElfSymbol {
  std::string_view name{};
  Elf64_Sym entry{};
  const ElfSection* section = nullptr;  ///< Null for an undefined or absolute symbol.

  /// In a cubin, whether the symbol is a `__global__` function.
  [[nodiscard]] bool is_kernel() const noexcept {
    constexpr unsigned kernel_flag = 0x10;
    return ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & kernel_flag) != 0;
  }
};

/// The header of a 64-bit little-endian ELF file. Throws `bad_image` for any other kind.
[[nodiscard]] Elf64_Ehdr read_elf_header(const ByteView& file);

/// An ELF file for any machine. The constructor checks that the segments, sections and section names lie within the
/// file. All views point into the caller's bytes.
class ElfFile {
public:
  explicit ElfFile(const ByteView& file);

  [[nodiscard]] const ByteView& file() const noexcept { return file_; }
  [[nodiscard]] const Elf64_Ehdr& header() const noexcept { return header_; }
  [[nodiscard]] const std::vector<ElfSection>& sections() const noexcept { return sections_; }
  /// The first section of that name, or null.
  [[nodiscard]] const ElfSection* find(std::string_view name) const noexcept;
  [[nodiscard]] bool has_segment(std::uint32_t type) const;
  /// The section that the `sh_link` of `section` refers to.
  [[nodiscard]] const ElfSection& linked(const ElfSection& section) const { return sections_[section.header.sh_link]; }

  /// The entries of a symbol table, with each entry's name and section checked.
  [[nodiscard]] std::vector<ElfSymbol> symbols(const ElfSection& table) const;
  /// How many records a section holds, after checking that they are `record_size` bytes each.
  [[nodiscard]] std::uint64_t count_records(const ElfSection& section, std::uint64_t record_size) const;

  /// Throws `bad_image` for a fault in the header of one of `sections()`.
  [[noreturn]] void damaged(const ElfSection& section, std::string_view fault) const;

private:
  void read_sections();
  void name_sections();
  [[nodiscard]] ByteView segment_table() const;
  void check_segments() const;

  ByteView file_;
  Elf64_Ehdr header_;
  std::vector<ElfSection> sections_;
};

}  // namespace cukload::detail
