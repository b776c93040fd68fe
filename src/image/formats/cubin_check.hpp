#pragma once

#include "image/formats/elf_file.hpp"

#include <vector>

namespace cukload::detail {

/// Checks what a cubin's symbols, relocations, notes, attributes and call graph refer to, and returns its symbols.
/// The driver is told no length and trusts them all, so one that points outside the file can crash the process.
[[nodiscard]] std::vector<ElfSymbol> check_cubin(const ElfFile& elf);

}  // namespace cukload::detail
