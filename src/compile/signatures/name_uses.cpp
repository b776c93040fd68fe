#include "compile/signatures/name_uses.hpp"

#include "compile/compiler_state.hpp"
#include "compile/inputs/unit.hpp"
#include "source/lexer.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

bool declares_kernel_parameter(std::string_view code, std::string_view name) {
  const std::vector<Token> tokens = lex(code);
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
    const bool follows_type = before.is_word() || before.is("*") || before.is(">");
    const bool ends_parameter = after.is(",") || after.is(")") || after.is("=") || after.is("[");
    if (is_in_head && depth == 1 && !is_in_attribute && token.text == name && follows_type && ends_parameter)
      return true;
  }
  return false;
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
  const Unit unit(source, options, *Access::state(compiler));
  NameUse use = NameUse::none;
  if (unit.tree() == nullptr) return use;
  for (const SourceFile& part : unit.tree()->files) {
    if (!mentions(part.text, name)) continue;
    if (contains(part.text, "__global__") && declares_kernel_parameter(part.text, name))
      return NameUse::kernel_parameter;
    use = NameUse::mentioned;
  }
  return use;
}

}  // namespace cukload::detail
