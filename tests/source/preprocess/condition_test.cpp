#include "harness/check.hpp"
#include "source/preprocess/expression.hpp"

namespace cukload::detail {
namespace {

std::optional<bool> truth_of(std::string_view text) { return evaluate_condition(macro_tokens(lex(text))); }

}  // namespace

TEST_CASE("a condition has C's operators, precedence and signs") {
  for (const char* text : {"1 + 2 * 3 == 7", "-1 < 0", "-1 > 0u", "(1 << 4) >= 0x10", "7 / 2 % 2", "0 ? 0 : 'a' == 97",
                           "not 0 and (~0 & 1)", "201703L >= 201103L", "-8 >> 1 == -4"}) {
    CHECK_MESSAGE(truth_of(text) == true, text);
  }
  CHECK(truth_of("2 <= 1 || !1") == false);
}

TEST_CASE("an unknown value spreads, unless the other side decides") {
  CHECK(truth_of("0 && unknown") == false);
  CHECK(truth_of("unknown(x, y) || 1") == true);
  for (const char* text : {"1 && unknown", "unknown > 3", "1 / 0", "(1", "1 2", ""})
    CHECK_MESSAGE(!truth_of(text), text);
}

}  // namespace cukload::detail
