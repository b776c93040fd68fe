#pragma once

// Wildcard matching, replacing and word scanning on plain text.

#include "support/text.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>

namespace cukload::detail {

/// Whether `text` matches a pattern of the form `whole`, `start*` or `*middle*`.
[[nodiscard]] inline bool matches_pattern(std::string_view pattern, std::string_view text) {
  if (!pattern.ends_with('*')) return pattern == text;
  pattern.remove_suffix(1);
  return pattern.starts_with('*') ? contains(text, pattern.substr(1)) : text.starts_with(pattern);
}

/// Whether `text` matches any pattern in a container of patterns.
[[nodiscard]] bool matches_any(const std::ranges::range auto& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) { return matches_pattern(pattern, text); });
}

/// Whether `text` matches any pattern in a space-separated list.
[[nodiscard]] inline bool matches_list(std::string_view patterns, std::string_view text) {
  for (std::size_t start = 0; start < patterns.size();) {
    const std::size_t end = std::min(patterns.find(' ', start), patterns.size());
    if (matches_pattern(patterns.substr(start, end - start), text)) return true;
    start = end + 1;
  }
  return false;
}

/// `text` with every occurrence of `mark` replaced.
[[nodiscard]] inline std::string replaced(std::string text, std::string_view mark, std::string_view replacement) {
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + replacement.size())) {
    text.replace(at, mark.size(), replacement);
  }
  return text;
}

/// The text between `before` and the next `after`, or to the end without an `after`. Empty if there is no `before`.
[[nodiscard]] inline std::string_view text_between(std::string_view text, std::string_view before,
                                                   std::string_view after) {
  const std::size_t start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return text.substr(0, text.find(after));
}

/// The identifier characters that `text` begins with.
[[nodiscard]] inline std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_word)};
}

/// Calls `visit` with each run of identifier characters, as a view into `text`.
void for_each_word(std::string_view text, auto visit) {
  for (std::size_t start = 0; start < text.size(); ++start) {
    std::size_t end = start;
    while (end < text.size() && is_word(text[end])) ++end;
    if (end > start) visit(text.substr(start, end - start));
    start = end;
  }
}

}  // namespace cukload::detail
