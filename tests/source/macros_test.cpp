#include "source/macros.hpp"

#include "harness/check.hpp"

#include <map>

namespace cukload::detail {
namespace {

/// Expands the code in `text` with the definitions in it, and separates the tokens by spaces.
std::string expanded(std::string_view text) {
  std::map<std::string_view, Macro> macros;
  std::vector<Token> code;
  for (const Token& token : lex(text)) {
    if (token.kind != TokenKind::directive) {
      code.push_back(token);
    } else if (const auto words = lex_directive(token); auto macro = parse_macro(std::span(words).subspan(1))) {
      macros[macro->name] = *macro;
    }
  }
  MacroExpander expander([&](std::string_view name) { return macros.contains(name) ? &macros[name] : nullptr; });
  std::vector<MacroToken> out;
  expander.expand(macro_tokens(code), out);
  std::string result;
  for (const MacroToken& token : out) result.append(result.empty() ? "" : " ").append(token.text);
  return result;
}

}  // namespace

TEST_CASE("arguments are expanded first, unless they are quoted or pasted") {
  CHECK(expanded("#define N 4\n#define Q(x) #x\n#define S(x) Q(x)\nQ(N) S(N) S(a/N.h) Q(\"\\n\")") ==
        R"("N" "4" "a/4.h" "\"\\n\"")");
  CHECK(expanded("#define N 4\n#define P(a, b) x a##b\n#define R(a, b) P(a, b)\nP(k, N) R(k, N) P(, N) P(,)") ==
        "x kN x k4 x 4 x");
}

TEST_CASE("a macro is not expanded inside itself, and its result can take what follows") {
  CHECK(expanded("#define A A B\n#define B A\nA") == "A A");
  CHECK(expanded("#define F(x) [x]\n#define G F\nG(1) F F(F(2))") == "[ 1 ] F [ [ 2 ] ]");
  CHECK(expanded("#define F (x) 1\n#define Z() 0\nF Z()") == "( x ) 1 0");
}

TEST_CASE("variadic macros take every spelling") {
  CHECK(expanded("#define V(f, ...) g(f, ##__VA_ARGS__)\nV(1) V(1, 2, 3)") == "g ( 1 ) g ( 1 , 2 , 3 )");
  CHECK(expanded("#define V(a, ...) a __VA_OPT__(+ __VA_ARGS__)\nV(1) V(1, (2, 3))") == "1 1 + ( 2 , 3 )");
  CHECK(expanded("#define V(rest...) rest\nV(a, b)") == "a , b");
}

TEST_CASE("a malformed call is left alone, and an explosion is refused") {
  CHECK(expanded("#define F(a, b) a\nF(1) F(2") == "F ( 1 ) F ( 2");
  std::string deep = "#define F(x) x\n";
  for (int i = 0; i < 2000; ++i) deep += "F(";
  test::check_error(ErrorCode::limit_exceeded, {"limit"}, [&] { (void)expanded(deep + std::string(2000, ')')); });
}

}  // namespace cukload::detail
