#include "image/names/canonical.hpp"

#include "image/arguments/scalar_types.hpp"
#include "image/names/cxx_text.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

using NameTokens = std::vector<std::string_view>;

// The aliases besides those in `scalar_types`, as on 64-bit Linux. Words are in the order that `Specifiers` writes.
constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"size_t", "unsigned long"},
    {"ssize_t", "long"},
    {"ptrdiff_t", "long"},
    {"intptr_t", "long"},
    {"uintptr_t", "unsigned long"},
    {"ushort", "unsigned short"},
    {"uint", "unsigned int"},
    {"ulong", "unsigned long"},
    {"half2", "__half2"},
    {"nv_bfloat162", "__nv_bfloat162"},
    {"true", "1"},
    {"false", "0"},
});

std::string_view resolve_alias(std::string_view word) noexcept {
  if (const ScalarType* type = find_scalar_type(&ScalarType::cxx_typedef, word)) return type->cxx;
  for (const auto& [alias, meaning] : aliases) {
    if (alias == word) return meaning;
  }
  return word;
}

bool is_one_of(std::string_view token, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, token) != choices.end();
}

std::size_t token_length(std::string_view text) noexcept {
  if (text.starts_with("::")) return 2;
  if (text.size() >= 3 && text[0] == '\'' && text[2] == '\'') return 3;
  std::size_t length = 1;
  while (is_word(text[0]) && length < text.size() && is_word(text[length])) ++length;
  return length;
}

/// Removes a cast such as `(unsigned char)` from the end of `tokens`.
void drop_cast(NameTokens& tokens) {
  if (tokens.empty() || tokens.back() != ")") return;
  const auto open =
      std::find_if(tokens.rbegin() + 1, tokens.rend(), [](auto token) { return token == "(" || token == ")"; });
  if (open != tokens.rend() && *open == "(") tokens.erase(open.base() - 1, tokens.end());
}

/// The tokens that tell one type or value from another.
NameTokens significant_tokens(std::string_view text) {
  NameTokens tokens;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    if (is_one_of(token, {"struct", "class", "enum", "union", "typename", "__restrict__", "__restrict",
                          "__grid_constant__"})) {
      continue;
    }
    if (token == "::" && (tokens.empty() || is_one_of(tokens.back(), {"<", ",", "(", "const"}))) continue;
    if (is_digit(token[0]) || token[0] == '\'' || is_one_of(token, {"-", "true", "false"})) drop_cast(tokens);
    if (token.ends_with("_t") && resolve_alias(token) != token) {
      while (tokens.size() >= 2 && tokens.back() == "::" && is_one_of(tokens[tokens.size() - 2], {"std", "cuda"})) {
        tokens.resize(tokens.size() - 2);
      }
    }
    tokens.push_back(token);
  }
  return tokens;
}

/// The words of one type that C++ lets stand in any order.
class Specifiers {
public:
  /// Records `token` and returns true if it is a specifier.
  bool take(std::string_view token) {
    if (is_one_of(token, {"const", "volatile"})) {
      qualifiers_ |= token == "const" ? 1U : 2U;
    } else if (is_one_of(token, {"signed", "unsigned"})) {
      sign_ = token;
    } else if (is_one_of(token, {"short", "long"})) {
      width_ = width_ == "long" ? "long long" : token;
    } else if (is_one_of(token, {"char", "int", "double", "__int128"})) {
      core_ = token;
    } else {
      return false;
    }
    return true;
  }

  /// Returns the recorded type's words in a fixed order, and clears them.
  std::array<std::string_view, 3> take_type() noexcept {
    if (core_.empty() && !sign_.empty()) core_ = "int";
    if (core_ == "int" && !width_.empty()) core_ = {};
    if (sign_ == "signed" && core_ != "char") sign_ = {};
    return {std::exchange(sign_, {}), std::exchange(width_, {}), std::exchange(core_, {})};
  }

  std::string_view take_qualifiers() noexcept {
    constexpr std::array<std::string_view, 4> spellings{"", "const", "volatile", "const volatile"};
    return spellings[std::exchange(qualifiers_, 0U)];
  }

private:
  std::string_view sign_;
  std::string_view width_;
  std::string_view core_;
  unsigned qualifiers_ = 0;
};

void append(std::string& text, std::string_view token) {
  if (!token.empty() && !text.empty() && is_word(text.back()) && is_word(token.front())) text += ' ';
  text += token;
}

std::string spell(std::string_view token, bool scoped) {
  if (token.size() == 3 && token[0] == '\'') return std::to_string(static_cast<int>(token[1]));
  if (const auto value = parse_integer_literal(token)) return std::to_string(*value);
  return std::string(scoped ? token : resolve_alias(token));
}

/// Qualifiers are held back to the end of what they qualify, which is where the demangler writes them.
std::string assemble(const NameTokens& tokens) {
  std::string text;
  std::vector<Specifiers> levels(1);  // One for each template argument list that is open.
  const auto flush = [&](bool with_qualifiers) {
    for (const std::string_view word : levels.back().take_type()) append(text, word);
    if (with_qualifiers) append(text, levels.back().take_qualifiers());
  };
  for (const std::string_view token : tokens) {
    if (levels.back().take(token)) continue;
    flush(!is_word(token[0]) && token != "::" && token != "<");
    if (token == "<") levels.emplace_back();
    if (token == ">" && levels.size() > 1) levels.pop_back();
    append(text, spell(token, text.ends_with("::")));
  }
  flush(true);
  return text;
}

/// A parameter's own `const` is no part of a function's type.
std::string_view unqualified(std::string_view type) noexcept {
  for (const std::string_view word : {"volatile", "const"}) {
    if (!type.ends_with(word)) continue;
    const std::string_view rest = type.substr(0, type.size() - word.size());
    if (!rest.empty() && !is_word(rest.back())) type = trim(rest);
  }
  return type;
}

}  // namespace

std::string canonical(std::string_view text) { return assemble(significant_tokens(without_hidden_scopes(text))); }

bool declares(std::string_view typed, std::string_view canonical_type) {
  const std::string text = without_hidden_scopes(typed);
  NameTokens tokens = significant_tokens(text);
  const auto matches = [&] { return unqualified(assemble(tokens)) == unqualified(canonical_type); };
  if (tokens.size() >= 2 && tokens.back() == "]" && tokens[tokens.size() - 2] == "[") {
    tokens.pop_back();
    tokens.back() = "*";
  }
  if (matches()) return true;

  // Otherwise the declaration may have a name: inside the `(*)` of a pointer to a function, or else as its last word.
  constexpr std::array<std::string_view, 2> opening{"(", "*"};
  auto name = std::ranges::search(tokens, opening).end();
  if (name == tokens.end()) {
    while (name != tokens.begin() && !is_word(name[-1].front())) --name;
    if (name == tokens.begin()) return false;
    --name;
  }
  if (!is_word(name->front()) || Specifiers().take(*name)) return false;
  tokens.erase(name);
  return matches();
}

}  // namespace cukload::detail
