#pragma once

#include "image/formats/elf_file.hpp"

#include <vector>

namespace cukload::detail {

/// Checks what a cubin's symbols, relocations, notes, attributes and call graph refer to, and returns its symbols. The
/// driver isn't given the file's length and trusts all these references, so a reference that points outside the file
/// can crash the process.
[[nodiscard]] std::vector<ElfSymbol> check_cubin(const ElfFile& elf);

}  // namespace cukload::detail
