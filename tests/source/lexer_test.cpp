#include "source/lexer.hpp"

#include "harness/check.hpp"

namespace cukload::detail {
namespace {

std::string spelled(std::string_view text) {
  std::string result;
  for (const Token& token : lex(text)) result.append(result.empty() ? "" : "|").append(token.text);
  return result;
}

}  // namespace

TEST_CASE("comments, strings and numbers hide what is inside them") {
  CHECK(spelled("a/*{*/b//}\nc") == "a|b|c");
  CHECK(spelled(R"(f("\"{", '}', u8"x"))") == R"(f|(|"\"{"|,|'}'|,|u8"x"|))");
  CHECK(spelled("R\"x(a)\" })x\" b") == "R\"x(a)\" })x\"|b");
  CHECK(spelled("1'000+1e-3f-0x1p+2") == "1'000|+|1e-3f|-|0x1p+2");
  CHECK(spelled("a<b<c>>::d") == "a|<|b|<|c|>|>|::|d");
}

TEST_CASE("a backslash continues a comment or a directive") {
  CHECK(spelled("// one \\\n two\nthree") == "three");
  const auto tokens = lex("  #define A \\ \n 1 /* x\n */ + 2\nb # c");
  REQUIRE(tokens.size() == 4);
  CHECK(tokens[0].kind == TokenKind::directive);
  CHECK(lex_directive(tokens[0]).size() == 5);
  CHECK(tokens[1].line == 4);
  CHECK(tokens[2].kind == TokenKind::punctuation);
}

TEST_CASE("text that isn't C++ ends without swallowing the next line") {
  CHECK(spelled("#if 0\nit's\n#endif\nx") == "#if 0|it|'s|#endif|x");
  CHECK(spelled("a /* open") == "a");
  CHECK(spelled("\"open\\") == "\"open\\");
}

}  // namespace cukload::detail
