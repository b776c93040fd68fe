#include "image/formats/elf_file.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace cukload::detail {
namespace {

/// Limits how often sections may share bytes, and names may share their endings. Without a limit, a small file could
/// make the reader scan one large range once for each entry.
constexpr std::uint64_t most_reuse = 8;

bool takes_room(const Elf64_Shdr& section, std::uint16_t machine) noexcept {
  // CUDA's own types for uninitialised global, local, shared and reserved shared memory.
  constexpr std::array<std::uint32_t, 4> cuda_spaces{0x70000007, 0x70000009, 0x7000000A, 0x70000015};
  if (machine == EM_CUDA && std::ranges::count(cuda_spaces, section.sh_type) != 0) return false;
  return section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS;
}

class StringTable {
public:
  StringTable(const ElfFile& elf, const ElfSection& section)
      : text_(section.content.bytes()), allowance_(most_reuse * elf.file().size()) {
    if (section.header.sh_type != SHT_STRTAB) elf.damaged(section, "is used as a string table, but isn't one");
    if (!text_.ends_with('\0')) elf.damaged(section, "is a string table with no closing NUL");
  }

  /// The string at `offset`, which is named by the entry at `entry_offset` of `entries`.
  std::string_view at(std::uint32_t offset, const ByteView& entries, std::uint64_t entry_offset) {
    if (offset >= text_.size()) {
      entries.damaged(entry_offset, fmt::format("a name starts at byte {} of a string table of {}", grouped(offset),
                                                counted(text_.size(), "byte")));
    }
    const std::string_view name = text_.substr(offset, text_.find('\0', offset) - offset);
    if (name.size() > allowance_) entries.damaged(entry_offset, "the names overlap many times over");
    allowance_ -= name.size();
    return name;
  }

private:
  std::string_view text_;
  std::uint64_t allowance_;
};

void check_record_size(const ByteView& file, std::uint64_t field, std::string_view record, std::uint64_t expected) {
  if (const auto size = file.read<std::uint16_t>(field, "the ELF header"); size != expected) {
    file.damaged(field, fmt::format("the ELF header gives {} {} bytes instead of {}", record, size, expected));
  }
}

}  // namespace

Elf64_Ehdr read_elf_header(const ByteView& file) {
  const auto header = file.read<Elf64_Ehdr>(0, "the ELF header");
  if (!file.bytes().starts_with(elf_magic)) file.damaged(0, "the ELF header lacks its magic number");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    fail(ErrorCode::bad_image,
         "{} is not 64-bit little-endian ELF (at offset 4 its header has class {} and byte order {}); "
         "build it for a 64-bit GPU",
         file.file_name(), header.e_ident[EI_CLASS], header.e_ident[EI_DATA]);
  }
  return header;
}

ElfFile::ElfFile(const ByteView& file) : file_(file), header_(read_elf_header(file)) {
  check_record_size(file_, offsetof(Elf64_Ehdr, e_ehsize), "itself", sizeof(Elf64_Ehdr));
  if (header_.e_shoff != 0) {
    read_sections();
    name_sections();
  }
  check_segments();
}

void ElfFile::read_sections() {
  check_record_size(file_, offsetof(Elf64_Ehdr, e_shentsize), "a section header", sizeof(Elf64_Shdr));
  // A count too large for the ELF header is kept in the first section's.
  const std::uint64_t count =
      header_.e_shnum != 0 ? header_.e_shnum : file_.read<Elf64_Shdr>(header_.e_shoff, "the section table").sh_size;
  const ByteView table = file_.table(header_.e_shoff, count, sizeof(Elf64_Shdr), "the section table");

  sections_.reserve(count);
  std::uint64_t content_bytes = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    ElfSection& section = sections_.emplace_back();
    section.header = table.read<Elf64_Shdr>(index * sizeof(Elf64_Shdr), "a section header");
    const Elf64_Shdr& header = section.header;
    if (header.sh_link >= count) {
      damaged(section, fmt::format("links to section {} of {}", header.sh_link, count));
    }
    if (index != 0 && (header.sh_flags & SHF_INFO_LINK) != 0 && header.sh_info >= count) {
      damaged(section, fmt::format("belongs to section {} of {}", header.sh_info, count));
    }
    if (!takes_room(header, header_.e_machine)) continue;
    // A library can have a million sections, so a section's label is formatted only for an error.
    const bool fits = lies_within(header.sh_offset, header.sh_size, file_.size());
    section.content = file_.slice(header.sh_offset, header.sh_size, fits ? "" : fmt::format("section {}", index));
    content_bytes += header.sh_size;
    if (content_bytes > most_reuse * file_.size()) damaged(section, "overlaps the others many times over");
  }
}

void ElfFile::name_sections() {
  if (sections_.empty()) return;
  const std::uint32_t index = header_.e_shstrndx == SHN_XINDEX ? sections_[0].header.sh_link : header_.e_shstrndx;
  if (index >= sections_.size()) {
    file_.damaged(offsetof(Elf64_Ehdr, e_shstrndx),
                  fmt::format("the ELF header puts the section names in section {} of {}", index, sections_.size()));
  }
  StringTable names(*this, sections_[index]);
  std::uint64_t offset = header_.e_shoff;
  for (ElfSection& section : sections_) {
    section.name = names.at(section.header.sh_name, file_, offset);
    offset += sizeof(Elf64_Shdr);
  }
}

ByteView ElfFile::segment_table() const {
  const std::uint64_t count =
      header_.e_phnum == PN_XNUM && !sections_.empty() ? sections_[0].header.sh_info : header_.e_phnum;
  if (count != 0) check_record_size(file_, offsetof(Elf64_Ehdr, e_phentsize), "a segment header", sizeof(Elf64_Phdr));
  return file_.table(header_.e_phoff, count, sizeof(Elf64_Phdr), "the segment table");
}

bool ElfFile::has_segment(std::uint32_t type) const {
  const ByteView table = segment_table();
  for (std::uint64_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Phdr)) {
    if (table.read<Elf64_Phdr>(offset, "a segment header").p_type == type) return true;
  }
  return false;
}

void ElfFile::check_segments() const {
  const ByteView table = segment_table();
  for (std::uint64_t index = 0; index < table.size() / sizeof(Elf64_Phdr); ++index) {
    const auto segment = table.read<Elf64_Phdr>(index * sizeof(Elf64_Phdr), "a segment header");
    static_cast<void>(file_.slice(segment.p_offset, segment.p_filesz, fmt::format("segment {}", index)));
  }
}

const ElfSection* ElfFile::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

std::uint64_t ElfFile::count_records(const ElfSection& section, std::uint64_t record_size) const {
  if (section.header.sh_entsize != record_size || section.content.size() % record_size != 0) {
    damaged(section, fmt::format("has {} in records of {}, where records of {} are expected",
                                 counted(section.content.size(), "byte"), section.header.sh_entsize, record_size));
  }
  return section.content.size() / record_size;
}

std::vector<ElfSymbol> ElfFile::symbols(const ElfSection& table) const {
  StringTable names(*this, linked(table));
  const auto wide_indices = std::ranges::find_if(sections_, [&](const ElfSection& section) {
    return section.header.sh_type == SHT_SYMTAB_SHNDX && &linked(section) == &table;
  });

  std::vector<ElfSymbol> symbols(count_records(table, sizeof(Elf64_Sym)));
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    const std::uint64_t offset = index * sizeof(Elf64_Sym);
    ElfSymbol& symbol = symbols[index];
    symbol.entry = table.content.read<Elf64_Sym>(offset, "a symbol");
    symbol.name = names.at(symbol.entry.st_name, table.content, offset);

    std::uint32_t home = symbol.entry.st_shndx;
    if (home == SHN_UNDEF || home == SHN_ABS || home == SHN_COMMON) continue;
    if (home == SHN_XINDEX && wide_indices != sections_.end()) {
      home = wide_indices->content.read<std::uint32_t>(index * sizeof home, "a symbol's section number");
    }
    if (home >= sections_.size()) {
      table.content.damaged(offset, fmt::format("symbol {} lies in section {} of {}", index, home, sections_.size()));
    }
    symbol.section = &sections_[home];
  }
  return symbols;
}

void ElfFile::damaged(const ElfSection& section, std::string_view fault) const {
  const auto index = static_cast<std::uint64_t>(&section - sections_.data());
  file_.damaged(header_.e_shoff + index * sizeof(Elf64_Shdr), fmt::format("section {} {}", index, fault));
}

}  // namespace cukload::detail
