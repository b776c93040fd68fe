#pragma once

// The words and brackets that declarations are told apart by.

#include "source/macros.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

namespace cukload::detail {

inline constexpr auto type_keywords = std::to_array<std::string_view>(
    {"void", "bool", "char", "short", "int", "long", "auto", "float", "double", "signed", "unsigned", "__int128"});

/// Words of a declaration that are neither its type nor its name.
inline constexpr auto qualifiers =
    std::to_array<std::string_view>({"const",        "volatile",    "__restrict__", "__restrict", "__grid_constant__",
                                     "struct",       "class",       "enum",         "union",      "typename",
                                     "static",       "extern",      "inline",       "constexpr",  "constinit",
                                     "typedef",      "mutable",     "thread_local", "register",   "__device__",
                                     "__constant__", "__managed__", "__shared__",   "__host__"});

/// Words whose parentheses aren't a parameter list.
inline constexpr auto attributes = std::to_array<std::string_view>({"__launch_bounds__",
                                                                    "__cluster_dims__",
                                                                    "__maxnreg__",
                                                                    "__block_size__",
                                                                    "__attribute__",
                                                                    "__attribute",
                                                                    "__align__",
                                                                    "__builtin_align__",
                                                                    "alignas",
                                                                    "decltype",
                                                                    "__declspec",
                                                                    "noexcept",
                                                                    "requires",
                                                                    "throw",
                                                                    "explicit",
                                                                    "_Pragma",
                                                                    "asm",
                                                                    "__asm__",
                                                                    "typeof",
                                                                    "__typeof__"});

inline constexpr auto class_keys = std::to_array<std::string_view>({"struct", "class", "union", "enum"});

[[nodiscard]] inline bool among(const MacroToken& token, std::span<const std::string_view> words) noexcept {
  return std::ranges::find(words, token.text) != words.end();
}

[[nodiscard]] inline bool has(TokenSpan tokens, std::string_view text) noexcept {
  return std::ranges::find(tokens, text, &MacroToken::text) != tokens.end();
}

[[nodiscard]] inline bool opens(const MacroToken& token) noexcept {
  return token.is("(") || token.is("[") || token.is("{");
}
[[nodiscard]] inline bool closes(const MacroToken& token) noexcept {
  return token.is(")") || token.is("]") || token.is("}");
}

/// Whether the token at `open` is the first parenthesis of `int (*name)(int)`, `int (T::*name)()` or `int (name)[4]`.
[[nodiscard]] inline bool wraps_name(TokenSpan tokens, std::size_t open) noexcept {
  const auto is_at = [&](std::size_t ahead, std::string_view text) {
    return open + ahead < tokens.size() && tokens[open + ahead].is(text);
  };
  return is_at(0, "(") && (is_at(1, "*") || is_at(1, "&") || (is_at(2, "::") && is_at(3, "*")) ||
                           (is_at(2, ")") && is_at(3, "[") && !is_at(4, "[")));
}

}  // namespace cukload::detail
