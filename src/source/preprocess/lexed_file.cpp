#include "source/preprocess/lexed_file.hpp"

#include "source/preprocess/preprocessed.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

namespace cukload::detail {

LexedFile::LexedFile(const SourceFile& file) : tokens(lex(file.text)) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].kind != TokenKind::directive) continue;
    const std::string_view name =
        (directives[i] = {.words = lex_directive(tokens[i]), .next_branch = tokens.size()}).name();
    if ((name == "endif" || continues_conditional(name)) && !open.empty()) {
      directives[open.back()].next_branch = i;
      open.pop_back();
    }
    if (opens_conditional(name) || continues_conditional(name)) open.push_back(i);
    if (open.size() > Preprocessed::max_conditional_depth) {
      fail(ErrorCode::limit_exceeded, "{}:{}: conditionals are nested deeper than the limit of {}", file.label,
           tokens[i].line, Preprocessed::max_conditional_depth);
    }
  }
}

bool LexedFile::begins_with_guard(std::string_view macro) const {
  const auto next = directives.find(1);
  if (next == directives.end() || next->second.name() != "define" || next->second.words.size() < 2) return false;
  return next->second.words[1].is(macro) && (next->second.words.size() == 2 || contains(macro, "_H"));
}

}  // namespace cukload::detail
