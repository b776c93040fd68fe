#include "image/names/cxx_text.hpp"

#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// The position of the `(` that matches the `)` at the end of `text`.
std::size_t last_group(std::string_view text) noexcept {
  if (!text.ends_with(')')) return npos;
  std::size_t depth = 0;
  for (std::size_t index = text.size(); index-- > 0;) {
    if (text[index] == ')') ++depth;
    if (text[index] == '(' && --depth == 0) return index;
  }
  return npos;
}

std::string_view without_return_type(std::string_view head) {
  if (head.starts_with("void ")) return trim(head.substr(5));
  // A return type ends at a space before a word. A space after `::` doesn't count.
  std::string_view name = head;
  std::string_view before;
  for (const std::string_view word : split_outside_brackets(head, " ")) {
    if (word.empty()) continue;
    if (is_word(word.front()) && !before.ends_with("::")) {
      name = head.substr(static_cast<std::size_t>(word.data() - head.data()));
    }
    before = word;
  }
  return name;
}

/// The length of the hidden scope or tag that `text` begins with, or 0.
std::size_t hidden_length(std::string_view text) noexcept {
  for (const std::string_view scope : {"(anonymous namespace)::", "<unnamed>::", "{anonymous}::"}) {
    if (text.starts_with(scope)) return scope.size();
  }
  const auto word_then = [&](std::string_view start, std::string_view end) -> std::size_t {
    if (!text.starts_with(start)) return 0;
    std::size_t length = start.size();
    while (length < text.size() && is_word(text[length])) ++length;
    return text.substr(length).starts_with(end) ? length + end.size() : 0;
  };
  return std::max({word_then("_INTERNAL_", "::"), word_then("_GLOBAL__N_", "::"), word_then("[abi:", "]")});
}

}  // namespace

FunctionText split_function(std::string_view text) {
  text = trim(text);
  const std::size_t open = last_group(text);
  FunctionText function{.name = without_return_type(trim(text.substr(0, open)))};
  if (open != npos) function.parameters = trim(text.substr(open + 1, text.size() - open - 2));
  return function;
}

std::string without_hidden_scopes(std::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const bool within_word = !shown.empty() && is_word(shown.back()) && is_word(text.front());
    const std::size_t hidden = within_word ? 0 : hidden_length(text);
    if (hidden == 0) shown += text.front();
    text.remove_prefix(std::max<std::size_t>(hidden, 1));
  }
  return shown;
}

}  // namespace cukload::detail
