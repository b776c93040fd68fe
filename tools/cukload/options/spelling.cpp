#include "options/spelling.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

// No word of a command line can hold a NUL, so this can't be mistaken for something typed.
constexpr char shield = '\0';

bool is_negative_number(std::string_view word) {
  return word.size() > 1 && word[0] == '-' &&
         (detail::is_digit(word[1]) || word[1] == '.' || word.starts_with("-inf") || word.starts_with("-nan"));
}

}  // namespace

std::vector<std::string> respelled(std::span<const std::string> words) {
  std::vector<std::string> result;
  result.reserve(words.size());
  for (const std::string& word : words) {
    const bool is_misread = is_negative_number(word) || word.empty() || word.starts_with('[');
    result.push_back(is_misread ? shielded(word) : word);
  }
  return result;
}

std::string shielded(const std::string& word) { return shield + word; }

std::string unshielded(std::string word) {
  if (word.starts_with(shield)) word.erase(0, 1);
  return word;
}

std::string without_spaces(std::string text) {
  std::erase_if(text, detail::is_space);
  return text;
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) {
    return (detail::is_word(c) && c != '$') || detail::contains("-+=:,./@%", {&c, 1});
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

}  // namespace cukload::cli
