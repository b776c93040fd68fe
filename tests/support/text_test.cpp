#include "support/text.hpp"

#include "harness/check.hpp"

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

}  // namespace cukload::detail
