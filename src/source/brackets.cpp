#include "source/brackets.hpp"

#include "source/keywords.hpp"

#include <algorithm>

namespace cukload::detail {

std::size_t skip_group(TokenSpan tokens, std::size_t open) noexcept {
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); ++i) {
    if (opens(tokens[i])) ++depth;
    if (closes(tokens[i]) && --depth == 0) return i + 1;
  }
  return tokens.size();
}

std::size_t skip_angles(TokenSpan tokens, std::size_t open) noexcept {
  // Without a bound, a long chain of comparisons would take quadratic time.
  constexpr std::size_t longest = 2048;
  tokens = tokens.first(std::min(tokens.size(), open + longest));
  int depth = 0;
  for (std::size_t i = open; i < tokens.size(); i = opens(tokens[i]) ? skip_group(tokens, i) : i + 1) {
    const MacroToken& token = tokens[i];
    if (token.is(";") || closes(token)) break;
    const bool joins_next = i + 1 < tokens.size() && !tokens[i + 1].spaced;
    if (i > open && token.is("<") && joins_next && (tokens[i + 1].is("<") || tokens[i + 1].is("="))) {
      ++i;
    } else if (token.is(">") && joins_next && tokens[i + 1].is("=")) {
      continue;
    } else if (token.is("<") && (i == open || tokens[i - 1].is_word())) {
      ++depth;
    } else if (token.is(">") && --depth == 0) {
      return i + 1;
    }
  }
  return open + 1;
}

std::vector<TokenSpan> split_declarators(TokenSpan tokens) {
  std::vector<TokenSpan> parts;
  std::size_t start = 0;
  std::size_t equals = tokens.size();
  for (std::size_t i = 0; i < tokens.size();) {
    if (tokens[i].is("=")) equals = std::min(equals, i);
    if (tokens[i].is(",")) {
      parts.push_back(tokens.subspan(start, std::min(i, equals) - start));
      start = i + 1;
      equals = tokens.size();
    }
    if (opens(tokens[i])) {
      i = skip_group(tokens, i);
    } else {
      i = tokens[i].is("<") && i > 0 && tokens[i - 1].is_word() ? skip_angles(tokens, i) : i + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start, equals - start));
  return parts;
}

const MacroToken* declared_name(TokenSpan tokens, bool type_seen) {
  const MacroToken* name = nullptr;
  for (std::size_t i = 0; i < tokens.size();) {
    const MacroToken& token = tokens[i];
    if (token.is(":")) break;  // A bit-field's width follows.
    if (token.is("::")) {
      // `ns::T` is a type, but in `int A::x` the qualified name is the one declared.
      type_seen = name != nullptr;
      name = nullptr;
    } else if (token.is_word() && !among(token, qualifiers)) {
      const bool is_attribute = among(token, attributes);
      if (!is_attribute) name = type_seen && !among(token, type_keywords) ? &token : nullptr;
      type_seen = type_seen || token.is("decltype") || !is_attribute;
    }
    if (token.is("<")) {
      i = skip_angles(tokens, i);
    } else {
      i = opens(token) && !wraps_name(tokens, i) ? skip_group(tokens, i) : i + 1;
    }
  }
  return name;
}

}  // namespace cukload::detail
