#include "compile/flags/flag_lists.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <filesystem>

namespace cukload::detail {
namespace {

bool begins_macro(std::string_view text) {
  const std::string_view rest(std::ranges::find_if_not(text, is_word), text.end());
  if (rest.size() == text.size() || is_digit(text.front())) return false;
  const bool has_parameters = rest.starts_with('(') && rest.substr(rest.find(')') + 1).starts_with('=');
  return rest.empty() || rest.starts_with('=') || rest.starts_with(',') || has_parameters;
}

/// Whether the `<` that `text` begins with opens template arguments, and is no comparison or shift.
bool opens_arguments(std::string_view text) { return text.find('>') < text.find('='); }

}  // namespace

std::vector<std::string> split_macros(std::string_view list) {
  std::vector<std::string> macros(1);
  int depth = 0;
  char quote = '\0';
  for (std::size_t i = 0; i < list.size(); ++i) {
    const std::string_view rest = list.substr(i);
    const char c = list[i];
    if (c == '\\' && rest.size() > 1) {
      macros.back() += rest[1] == ',' ? rest.substr(1, 1) : rest.substr(0, 2);
      ++i;
      continue;
    }
    if (quote != '\0' || c == '"' || c == '\'') {
      if (quote == '\0' || c == quote) quote = quote == '\0' ? c : '\0';
    } else if (contains("([{", {&c, 1}) || (c == '<' && opens_arguments(rest))) {
      ++depth;
    } else if (contains(")]}>", {&c, 1})) {
      depth = std::max(depth - 1, 0);
    } else if (c == ',' && depth == 0 && begins_macro(rest.substr(1))) {
      macros.emplace_back();
      continue;
    }
    macros.back() += c;
  }
  return macros;
}

std::string escaped_macro(std::string_view macro) {
  if (split_macros(macro).size() == 1) return std::string(macro);
  std::string text;
  for (const char c : macro) text += c == ',' ? std::string_view("\\,") : std::string_view(&c, 1);
  return text;
}

std::vector<std::string> split_paths(std::string_view list) {
  std::error_code ignored;
  if (std::filesystem::exists(list, ignored)) return {std::string(list)};
  const std::vector<std::string_view> parts = split(list, ',');
  return {parts.begin(), parts.end()};
}

std::vector<std::string> split_options(std::string_view list) {
  std::string text(list);
  std::erase(text, '"');
  std::ranges::replace_if(text, is_space, ',');
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ',')) {
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

}  // namespace cukload::detail
