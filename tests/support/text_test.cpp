#include "support/text.hpp"

#include "harness/check.hpp"
#include "support/split.hpp"

namespace cukload::detail {

TEST_CASE("numbers in messages are grouped, counted and scaled") {
  CHECK(grouped(999) == "999");
  CHECK(grouped(1'048'076) == "1,048,076");
  CHECK(counted(1, "argument") == "1 argument");
  CHECK(counted(0, "argument") == "0 arguments");
  CHECK(byte_size(1023) == "1,023 bytes");
  CHECK(byte_size(49'152) == "48 KiB");
  CHECK(byte_size(1'572'864) == "1.5 MiB");
  CHECK(byte_size(UINT64_MAX) == "16.0 EiB");
}

TEST_CASE("a misspelling finds the nearest name, and a different word finds none") {
  const std::vector<std::string> names{"plain", "nested", "twin"};
  CHECK(closest("plian", names) == "plain");
  CHECK(closest("NESTED", names) == "nested");
  CHECK_FALSE(closest("matmul", names).has_value());
}

TEST_CASE("splitting keeps empty parts, and joining restores them") {
  CHECK(split("a,,b,", ',') == std::vector<std::string_view>{"a", "", "b", ""});
  CHECK(join(std::vector<std::string>{"", "a", ""}, ",") == ",a,");
  CHECK(trim(" \t a b\r\n") == "a b");
}

TEST_CASE("a list is split only at its own commas") {
  using Parts = std::vector<std::string_view>;
  CHECK(split_list(" ").empty());
  CHECK(split_list("A<int, B<1, 2> >, int (*)(int, int) , x") == Parts{"A<int, B<1, 2> >", "int (*)(int, int)", "x"});
  CHECK(split_list("A<(1)<(2)>, B<((1)>(2)), 3>, c") == Parts{"A<(1)<(2)>", "B<((1)>(2)), 3>", "c"});
}

TEST_CASE("a list's syntax decides whether angles, conditionals and quotes protect a separator") {
  using Parts = std::vector<std::string_view>;
  using enum AngleBrackets;
  CHECK(split_outside_brackets("a::B<c::d>::e", "::") == Parts{"a", "B<c::d>", "e"});
  CHECK(split_outside_brackets("a<b, c>d", ",", {.angles = never, .trims = false}) == Parts{"a<b", " c>d"});
  CHECK(split_outside_brackets("rand:n>1?n:1:[0:9]", ":", {.angles = never}) == Parts{"rand", "n>1?n:1", "[0:9]"});
  CHECK(split_outside_brackets("P<a,b>,(8>>1)<<2,4", ",", {.angles = always}) == Parts{"P<a,b>", "(8>>1)<<2", "4"});
  CHECK(split_outside_brackets("A=1<<2,B=1<<(n>>1),T=P<a,b>", ",", {.angles = before_equals}) ==
        Parts{"A=1<<2", "B=1<<(n>>1)", "T=P<a,b>"});
  CHECK(split_outside_brackets(R"-("a,(",b\,c,d)-", ",", {.has_quotes = true}) == Parts{R"-("a,(")-", R"(b\,c)", "d"});
  CHECK(find_outside_brackets("f(a), b) {", ")") == 7);
  CHECK(find_outside_brackets("f(a)", ")") == std::string_view::npos);
}

}  // namespace cukload::detail
