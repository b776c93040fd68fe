#include "image/formats/cubin_check.hpp"

#include "image/formats/nv_info.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <cstddef>

namespace cukload::detail {
namespace {

constexpr std::uint32_t info_type = 0x70000000;
constexpr std::uint32_t call_graph_type = 0x70000001;
constexpr std::uint32_t compat_type = 0x70000086;
// From sm_100 on, a cubin holds its code a second time, in `.nv.merc.*` sections with their own symbols.
constexpr std::uint32_t mercury_relocations_type = 0x70000082;
constexpr std::uint32_t mercury_info_type = 0x70000083;
constexpr std::uint32_t mercury_symbols_type = 0x70000085;

/// The number of symbols in the table that a section refers to.
std::uint64_t symbol_count(const ElfFile& elf, const ElfSection& section) {
  const ElfSection& table = elf.linked(section);
  if (table.header.sh_type != SHT_SYMTAB && table.header.sh_type != mercury_symbols_type) {
    elf.damaged(section, "doesn't link to a symbol table");
  }
  return elf.count_records(table, sizeof(Elf64_Sym));
}

void check_symbol(std::uint64_t number, std::uint64_t symbols, const ByteView& place, std::uint64_t offset,
                  std::string_view user) {
  if (number >= symbols) place.damaged(offset, fmt::format("{} refers to symbol {} of {}", user, number, symbols));
}

/// The fewest bytes that a relocation writes.
std::uint64_t patched_bytes(std::uint64_t type) noexcept {
  if (type == 1 || type == 3) return 4;  // R_CUDA_32 and R_CUDA_G32
  if (type == 2 || type == 4) return 8;  // R_CUDA_64 and R_CUDA_G64
  return 1;
}

void check_relocations(const ElfFile& elf, const ElfSection& section) {
  const std::uint64_t record_size = section.header.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
  const std::uint64_t count = elf.count_records(section, record_size);
  const std::uint64_t symbols = symbol_count(elf, section);
  if (section.header.sh_info >= elf.sections().size()) {
    elf.damaged(section, fmt::format("relocates section {} of {}", section.header.sh_info, elf.sections().size()));
  }
  const std::uint64_t target_size = elf.sections()[section.header.sh_info].content.size();
  // Mercury code is stored packed, and its relocations count from the unpacked form.
  const bool in_place = section.header.sh_type != mercury_relocations_type;

  for (std::uint64_t offset = 0; offset < count * record_size; offset += record_size) {
    const auto relocation = section.content.read<Elf64_Rel>(offset, "a relocation");
    check_symbol(ELF64_R_SYM(relocation.r_info), symbols, section.content, offset, "a relocation");
    if (in_place && !lies_within(relocation.r_offset, patched_bytes(ELF64_R_TYPE(relocation.r_info)), target_size)) {
      section.content.damaged(offset, fmt::format("a relocation patches byte {} of a section of {}",
                                                  grouped(relocation.r_offset), counted(target_size, "byte")));
    }
  }
}

void check_attributes(const ElfSection& section, std::uint64_t symbols) {
  for (const InfoAttribute& attribute : read_attributes(section.content)) {
    std::uint64_t references = 0;
    switch (static_cast<InfoCode>(attribute.code)) {
      case InfoCode::externs: references = attribute.value.size() / 4; break;
      case InfoCode::parameter_bank:
      case InfoCode::frame_size:
      case InfoCode::stack_size:
      case InfoCode::max_stack_size:
      case InfoCode::registers: references = 1; break;
      default: break;
    }
    for (std::uint64_t index = 0; index < references; ++index) {
      check_symbol(attribute.word(index), symbols, attribute.value, 4 * index, "an attribute");
    }
  }
}

/// The graph is pairs of words, in lists that each begin with a zero and a negative mark. The first word of every pair
/// is a symbol. In the first list, which holds the direct calls, the second word is a symbol too.
void check_call_graph(const ElfSection& section, std::uint64_t symbols) {
  bool direct_calls = false;
  for (std::uint64_t offset = 0; offset < section.content.size(); offset += 8) {
    const auto caller = section.content.read<std::uint32_t>(offset, "the call graph");
    const auto callee = section.content.read<std::int32_t>(offset + 4, "the call graph");
    check_symbol(caller, symbols, section.content, offset, "the call graph");
    if (caller == 0 && callee < 0) {
      direct_calls = callee == -1;
    } else if (direct_calls) {
      check_symbol(static_cast<std::uint32_t>(callee), symbols, section.content, offset + 4, "the call graph");
    }
  }
}

void check_notes(const ByteView& notes) {
  for (std::uint64_t offset = 0; offset < notes.size();) {
    const auto header = notes.read<Elf64_Nhdr>(offset, "a note");
    const std::uint64_t size = sizeof header + round_up(header.n_namesz, 4) + header.n_descsz;
    offset += round_up(notes.slice(offset, size, "a note").size(), 4);
  }
}

void check_extents(const ElfSection& table, const std::vector<ElfSymbol>& symbols) {
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    const auto& [name, entry, section] = symbols[index];
    if (section == nullptr) continue;
    // Shared memory is laid out when the code is loaded, so a symbol there has no offset yet.
    const bool placed = section->header.sh_type == SHT_PROGBITS || section->name == ".nv.global";
    if (placed && !lies_within(entry.st_value - section->header.sh_addr, entry.st_size, section->header.sh_size)) {
      table.content.damaged(index * sizeof entry, fmt::format("symbol {} has {} at byte {} of a section of {}", index,
                                                              counted(entry.st_size, "byte"), grouped(entry.st_value),
                                                              counted(section->header.sh_size, "byte")));
    }
  }
}

/// The section of this type, or null. Throws if there are two.
const ElfSection* only_section(const ElfFile& elf, std::uint32_t type) {
  const ElfSection* found = nullptr;
  for (const ElfSection& section : elf.sections()) {
    if (section.header.sh_type != type) continue;
    if (found != nullptr) elf.damaged(section, "is a second symbol table");
    found = &section;
  }
  return found;
}

}  // namespace

std::vector<ElfSymbol> check_cubin(const ElfFile& elf) {
  const ElfSection* table = only_section(elf, SHT_SYMTAB);
  if (table == nullptr) elf.file().damaged(elf.header().e_shoff, "the section table lists no symbol table");
  std::vector<ElfSymbol> symbols = elf.symbols(*table);
  if (table->header.sh_info > symbols.size()) elf.damaged(*table, "has more local symbols than symbols");
  check_extents(*table, symbols);
  if (const ElfSection* mercury = only_section(elf, mercury_symbols_type)) static_cast<void>(elf.symbols(*mercury));

  // Some of the cubins in NVIDIA's own libraries leave these sections' links out.
  const auto symbols_of = [&](const ElfSection& section) -> std::uint64_t {
    return section.header.sh_link == SHN_UNDEF ? symbols.size() : symbol_count(elf, section);
  };
  for (const ElfSection& section : elf.sections()) {
    switch (section.header.sh_type) {
      case SHT_REL:
      case SHT_RELA:
      case mercury_relocations_type: check_relocations(elf, section); break;
      case info_type:
      case mercury_info_type: check_attributes(section, symbols_of(section)); break;
      case compat_type: static_cast<void>(read_attributes(section.content)); break;
      case call_graph_type: check_call_graph(section, symbols_of(section)); break;
      case SHT_NOTE: check_notes(section.content); break;
      default: break;
    }
    if (section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_EXECINSTR) != 0) {
      // The low 24 bits of `sh_info` are the function's symbol. Older cubins keep a register count in the high bits.
      if ((section.header.sh_info & 0xFFFFFFU) >= symbols.size()) elf.damaged(section, "is the code of no symbol");
    }
  }
  return symbols;
}

}  // namespace cukload::detail
