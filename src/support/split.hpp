#pragma once

// Splits lists whose items may contain the separator, inside brackets or quotes. For plain lists, see `split` in
// text.hpp.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// When `<` and `>` are brackets. Parentheses, square brackets and braces always are.
enum class AngleBrackets {
  after_name,     ///< As in C++ types and demangled names: `<` opens a bracket after a name, outside other brackets.
  never,          ///< As in arithmetic. The `:` of a `?:` isn't a separator either.
  always,         ///< For text that has as many of one as of the other.
  before_equals,  ///< As in `A=1<<2,T=pair<int,int>`: `<` opens a bracket if a `>` comes before the next `=`.
};

struct ListSyntax {
  AngleBrackets angles = AngleBrackets::after_name;
  bool has_quotes = false;  ///< Whether quotes and backslashes protect the characters that they enclose or precede.
  bool trims = true;        ///< Whether the spaces around each part are dropped.
};

/// The position of the first `separator` outside all brackets, or `npos`.
[[nodiscard]] std::size_t find_outside_brackets(std::string_view text, std::string_view separator,
                                                const ListSyntax& syntax = {});

/// The parts between the separators that lie outside all brackets, empty parts included.
[[nodiscard]] std::vector<std::string_view> split_outside_brackets(std::string_view text, std::string_view separator,
                                                                   const ListSyntax& syntax = {});

/// The items of a C++ parameter list or template argument list. A blank list has none.
[[nodiscard]] std::vector<std::string_view> split_list(std::string_view list);

/// Splits at spaces and removes quotes, as a shell does, but expands nothing. Throws `bad_option` for an open quote.
[[nodiscard]] std::vector<std::string> split_words(std::string_view line);

}  // namespace cukload::detail
