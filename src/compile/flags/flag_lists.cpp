#include "compile/flags/flag_lists.hpp"

#include "support/split.hpp"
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

}  // namespace

std::vector<std::string> split_macros(std::string_view list) {
  constexpr ListSyntax syntax{.angles = AngleBrackets::before_equals, .has_quotes = true, .trims = false};
  std::vector<std::string> macros;
  for (const std::string_view part : split_outside_brackets(list, ",", syntax)) {
    if (macros.empty() || begins_macro({part.begin(), list.end()})) {
      macros.emplace_back();
    } else {
      macros.back() += ',';
    }
    for (std::size_t i = 0; i < part.size(); ++i) {
      // `\,` stands for a comma. Other escapes are kept for the compiler.
      if (part[i] == '\\' && i + 1 < part.size()) {
        ++i;
        if (part[i] != ',') macros.back() += '\\';
      }
      macros.back() += part[i];
    }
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
