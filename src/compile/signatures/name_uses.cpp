#include "compile/signatures/name_uses.hpp"

#include "compile/compiler_state.hpp"
#include "compile/inputs/unit.hpp"
#include "source/lexer.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

bool declares_parameter(std::span<const Token> tokens, std::string_view name) {
  bool is_in_head = false;
  bool is_in_attribute = false;
  int depth = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& before = tokens[i - 1];
    const Token& after = tokens[i + 1];
    if (before.is("__global__")) is_in_head = true;
    if (token.is(";") || token.is("{")) is_in_head = false;
    if (token.is("(") && depth++ == 0) is_in_attribute = before.text.ends_with("__");
    if (token.is(")") && depth > 0) --depth;
    // A macro may hide `__global__`, and a name that directly follows a type is declared wherever it stands.
    const bool follows_type = (before.is_word() && !before.is("sizeof") && !before.is("new")) ||
                              (is_in_head && (before.is("*") || before.is(">")));
    const bool ends_parameter = after.is(",") || after.is(")") || after.is("=") || after.is("[");
    if (depth == 1 && !is_in_attribute && token.text == name && follows_type && ends_parameter) return true;
  }
  return false;
}

bool is_named_in(const Token& token, std::string_view name) {
  if (token.kind != TokenKind::directive) return token.text == name;
  const std::vector<Token> words = lex_directive(token);
  return std::ranges::count(words, name, &Token::text) != 0 && !(words[0].is("include") && contains(token.text, "<"));
}

bool is_in_default_words(std::string_view code, std::string_view name) {
  return std::ranges::any_of(split(code, '\n'),
                             [&](std::string_view line) { return contains(line, "cukload:") && mentions(line, name); });
}

NameUse use_in_text(std::string_view code, std::string_view name) {
  if (!mentions(code, name)) return NameUse::none;
  const std::vector<Token> tokens = lex(code);
  if (declares_parameter(tokens, name)) return NameUse::kernel_parameter;
  const bool is_named = std::ranges::any_of(tokens, [&](const Token& token) { return is_named_in(token, name); });
  return is_named || is_in_default_words(code, name) ? NameUse::mentioned : NameUse::none;
}

}  // namespace

bool mentions(std::string_view text, std::string_view word) {
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || !is_word(text[at - 1])) && (end == text.size() || !is_word(text[end]))) return true;
  }
  return false;
}

NameUse use_of_name(std::string_view name, const Input& source, const CompileOptions& options,
                    const Compiler& compiler) {
  NameUse use = NameUse::none;
  for (const Unit& unit : read_units(source, options, *Access::state(compiler))) {
    if (unit.tree() == nullptr) continue;
    for (const SourceFile& part : unit.tree()->files) use = std::max(use, use_in_text(part.text, name));
  }
  return use;
}

}  // namespace cukload::detail
