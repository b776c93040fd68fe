#include "image/formats/empty_cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace cukload::detail {

std::string empty_cubin(int arch) {
  constexpr std::uint8_t cuda_os_abi = 0x33;
  constexpr std::uint8_t cuda_abi_version = 7;
  constexpr Elf64_Half cuda_machine = 190;
  constexpr Elf64_Word toolkit_version = 124;
  constexpr Elf64_Word unified_textures_and_64_bits = 0x500;

  struct Layout {
    Elf64_Ehdr header;
    std::array<char, 32> names;
    Elf64_Sym null_symbol;
    std::array<Elf64_Shdr, 4> sections;
  };
  Layout file{.header = {}, .names = {"\0.shstrtab\0.strtab\0.symtab"}, .null_symbol = {}, .sections = {}};

  const auto number = static_cast<Elf64_Word>(arch);
  Elf64_Ehdr& header = file.header;
  const std::array<std::uint8_t, 9> identity{ELFMAG0,     ELFMAG1,    ELFMAG2,     ELFMAG3,         ELFCLASS64,
                                             ELFDATA2LSB, EV_CURRENT, cuda_os_abi, cuda_abi_version};
  std::ranges::copy(identity, std::begin(header.e_ident));
  header.e_type = ET_EXEC;
  header.e_machine = cuda_machine;
  header.e_version = toolkit_version;
  header.e_flags = number << 16U | unified_textures_and_64_bits | number;
  header.e_ehsize = sizeof(Elf64_Ehdr);
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_shoff = offsetof(Layout, sections);
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = file.sections.size();
  header.e_shstrndx = 1;

  const auto describe = [&](std::size_t index, Elf64_Word name, Elf64_Word type, Elf64_Off offset,
                            Elf64_Xword size) -> Elf64_Shdr& {
    Elf64_Shdr& section = file.sections.at(index);
    section.sh_name = name;
    section.sh_type = type;
    section.sh_offset = offset;
    section.sh_size = size;
    section.sh_addralign = 1;
    return section;
  };
  describe(1, 1, SHT_STRTAB, offsetof(Layout, names), file.names.size());
  describe(2, 11, SHT_STRTAB, offsetof(Layout, names), 1);
  Elf64_Shdr& symbols = describe(3, 19, SHT_SYMTAB, offsetof(Layout, null_symbol), sizeof(Elf64_Sym));
  symbols.sh_link = 2;
  symbols.sh_info = 1;
  symbols.sh_addralign = alignof(Elf64_Sym);
  symbols.sh_entsize = sizeof(Elf64_Sym);
  return {reinterpret_cast<const char*>(&file), sizeof file};
}

}  // namespace cukload::detail
