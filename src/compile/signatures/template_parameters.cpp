#include "compile/signatures/template_parameters.hpp"

#include "compile/compiler_state.hpp"
#include "compile/inputs/unit.hpp"
#include "source/lexer.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

namespace cukload::detail {
namespace {

void add_template_parameters(std::string_view code, std::set<std::string>& names) {
  const std::vector<Token> tokens = lex(code);
  int depth = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& before = tokens[i - 1];
    const Token& after = tokens[i + 1];
    if (token.is("<") && (depth > 0 || before.is("template"))) ++depth;
    if (token.is(">") && depth > 0) --depth;
    if (token.is(";") || token.is("{")) depth = 0;
    const bool is_declared = before.is_word() && (after.is(",") || after.is(">") || after.is("="));
    if (depth == 1 && token.is_word() && is_declared) names.emplace(token.text);
  }
}

}  // namespace

std::set<std::string> template_parameters(std::string_view kernel, const Input& source, const CompileOptions& options,
                                          const Compiler& compiler) {
  if (!contains(kernel, "<")) return {};
  const Unit unit(source, options, *Access::state(compiler));
  if (unit.tree() == nullptr) return {};
  std::set<std::string> declared;
  for (const SourceFile& part : unit.tree()->files) add_template_parameters(part.text, declared);

  std::set<std::string> used;
  for (const Token& token : lex(kernel)) {
    if (declared.contains(std::string(token.text))) used.emplace(token.text);
  }
  return used;
}

}  // namespace cukload::detail
