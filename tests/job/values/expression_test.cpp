#include "job/values/expression.hpp"

#include "harness/check.hpp"

#include <fmt/core.h>

namespace cukload::test {
namespace {

std::int64_t value_of(std::string_view text, std::initializer_list<std::string_view> definitions = {}) {
  job::NameTable names;
  for (const std::string_view definition : definitions) job::define(names, definition);
  return job::evaluate_integer(text, names);
}

void check_wrong(std::string_view text, std::initializer_list<std::string_view> parts) {
  check_error(ErrorCode::bad_argument, parts, [&] { (void)value_of(text, {"rows=4", "A=B+1", "B=2*A", "Z=1/0"}); });
}

TEST_CASE("expressions have C's operators and precedence") {
  const std::map<std::string, std::int64_t> cases{{"1+2*3", 7},
                                                  {" (1 + 2) * 3 ", 9},
                                                  {"10-3-2", 5},
                                                  {"-7/2", -3},
                                                  {"7%4", 3},
                                                  {"1<<2+1", 8},
                                                  {"256>>4", 16},
                                                  {"6&3|8^1", 11},
                                                  {"~0", -1},
                                                  {"!5", 0},
                                                  {"1<2==2>=2", 1},
                                                  {"0?1:0?2:3", 3},
                                                  {"0&&1/0", 0},
                                                  {"2||1/0", 1},
                                                  {"1?5:1/0", 5},
                                                  {"1M+0x1e+1e3", 1049606},
                                                  {"1.5K/5", 307},
                                                  {"cdiv(129,128)", 2},
                                                  {"cdiv(-3,2)", -1},
                                                  {"min(3,1,2)+max(4,5)", 6},
                                                  {"0.5*8", 4},
                                                  {"sizeof(f16)+sizeof(float4)+sizeof(unsigned long long)", 26},
                                                  {"sizeof(uchar3)+sizeof(__half2)+sizeof(std::uint16_t)", 9},
                                                  {"sizeof(__nv_fp8_e4m3)+sizeof(size_t)+sizeof(longlong2)", 25},
                                                  {"9223372036854775806+1", INT64_MAX}};
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    CHECK(value_of(entry.first) == entry.second);
  }
}

TEST_CASE("a macro may be an expression or a C literal, and is read only if it is used") {
  CHECK(value_of("BM*BN+ON", {"BM=32u", "BN=(BM/4ULL)", "ON", "UNUSED=\"text\""}) == 257);
  CHECK(value_of("MODE*sizeof(T)", {"MODE=010", "T=double"}) == 64);
}

TEST_CASE("a wrong expression is refused with a caret at the spot") {
  check_wrong("8/(rows-4)", {"8 is divided by zero\n  8/(rows-4)\n   ^"});
  check_wrong("2*rws", {"did you mean 'rows'?\n  2*rws\n    ^"});
  check_wrong("4G*4G", {"overflows", "\n    ^"});
  for (const char* text :
       {"1<<63", "-(-9223372036854775807-1)", "(-9223372036854775807-1)/-1", "9223372036854775808"}) {
    check_wrong(text, {"overflows"});
  }
  check_wrong("A", {"A -> B -> A", "\n  2*A\n    ^"});
  check_wrong("Z", {"in the value of Z", "zero"});
  check_wrong("1<<64", {"0 to 63"});
  check_wrong("(1+2", {"')' is missing"});
  check_wrong("1+", {"is missing"});
  check_wrong("1 2", {"operator"});
  check_wrong("cdiv(1)", {"two numbers"});
  check_wrong("ceil(1)", {"no function 'ceil'"});
  check_wrong("1?2:typo", {"'typo'"});
  check_wrong("2.5%2", {"whole numbers"});
}

TEST_CASE("the work that an expression can ask for is bounded") {
  check_wrong(std::string(2000, '(') + "1", {"nested too deeply"});
  check_wrong(std::string(2000, '-') + "1", {"nested too deeply"});
  check_wrong(std::string(5000, '1'), {"at most 4096"});
  job::NameTable names;
  job::define(names, "D0=1");
  for (int level = 1; level <= 60; ++level) job::define(names, fmt::format("D{0}=D{1}+D{1}", level, level - 1));
  CHECK(job::evaluate_integer("D60", names) == std::int64_t{1} << 60);
}

}  // namespace
}  // namespace cukload::test
