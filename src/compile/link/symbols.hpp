#pragma once

// nvJitLink prints a duplicate or a mismatched declaration to stderr, and then reports success with wrong code.
// So the parts' symbols are compared before it sees them.

#include "image/formats/elf_file.hpp"
#include "image/target.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// A symbol that a part exports or imports.
struct LinkSymbol {
  enum class Kind : std::uint8_t { function, kernel, global, constant, shared };
  enum class Role : std::uint8_t { declared, weak, defined };

  std::string name{};
  Kind kind = Kind::function;
  Role role = Role::declared;
  /// A variable's bytes; or a function's result, then each parameter. Empty if unknown.
  std::vector<std::uint64_t> sizes{};
};

/// The target and the external symbols of a cubin or PTX.
struct SymbolTable {
  std::optional<Target> target{};
  std::vector<LinkSymbol> symbols{};
};

struct NamedSymbolTable {
  std::string_view name;
  const SymbolTable* table;
};

/// Checks the cubin's bounds too.
[[nodiscard]] SymbolTable cubin_symbol_table(const ByteView& cubin);
/// Malformed PTX gives no symbols and no error, since the assembler reports the problem better.
[[nodiscard]] SymbolTable ptx_symbol_table(std::string_view text);

/// A sentence for each symbol that is defined twice, or declared in two ways.
[[nodiscard]] std::vector<std::string> find_conflicts(std::span<const NamedSymbolTable> parts);

/// The symbols that neither a part nor the driver defines. The linker fails only on those that a kernel reaches.
[[nodiscard]] std::vector<std::string> find_unresolved(std::span<const NamedSymbolTable> parts);

/// A sentence that names an undefined symbol, who uses it, and any definition that was probably meant.
[[nodiscard]] std::string explain_undefined(const std::string& symbol, std::span<const NamedSymbolTable> parts);

}  // namespace cukload::detail
