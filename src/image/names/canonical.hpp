#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// Normalises a C++ name or type, so that equivalent spellings compare equal. The result isn't meant for display.
/// Normalising covers spacing, the position of `const`, the words of an integer type, standard typedefs, and the base,
/// suffix and cast of a literal.
[[nodiscard]] std::string canonical(std::string_view text);

/// Whether the parameter declaration `typed`, with or without a name, declares the type `canonical_type`.
[[nodiscard]] bool declares(std::string_view typed, std::string_view canonical_type);

}  // namespace cukload::detail
