#include "harness/paths.hpp"
#include "image/image_state.hpp"
#include "image/images.hpp"
#include "support/os/file.hpp"

#include <random>

namespace cukload::test {

using namespace std::string_view_literals;

TEST_CASE("a file that is no GPU code is refused as what it is") {
  const std::vector<std::pair<std::string_view, std::string_view>> rows{
      {"", "is empty"},
      {"\xEF\xBB\xBF \r\n", "is empty"},
      {"!<arch>\nkernel.o/", "archive"},
      {"\x1F\x8B\x08\0"sv, "gzip"},
      {"PK\x03\x04\x14\0"sv, "zip archive"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"\0\0\0\0\0\0\0\0"sv, "00 00 00"},
      {"\x7F\x45LF\x02", "the ELF header needs 64 bytes at offset 0"},
      {"\x50\xED\x55", "the fatbin header needs 16 bytes at offset 0"},
  };
  for (const auto& [bytes, words] : rows) {
    check_refused(bytes, {words});
    CHECK_FALSE(detail::is_source(bytes));
  }
  check_refused(detail::read_file("/proc/self/exe"), {"host program", "Binary::file"});
}

TEST_CASE("random bytes are refused") {
  for (std::size_t size = 64; size < 512; ++size) {
    std::mt19937_64 random(size);
    std::string bytes(size, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    check_refused(bytes, {});
  }
}

TEST_CASE("source is told from PTX by its content") {
  const std::string source = detail::read_file(case_file("bom_crlf.cu"));
  CHECK(detail::is_source(source));
  check_refused(source, {"not PTX", "compile it first"});
  CHECK(detail::is_source("// .version 8.0\nint x;"));
  CHECK(detail::is_source("#define FIELDS \\\n  .version = 1\nint x;"));
  CHECK(detail::is_source("#define N 4 /* see\n .clang-format */\nint x;"));
  CHECK_FALSE(detail::is_source("/* notes */ .version 8.0"));
}

TEST_CASE("a missing file is an error of its own kind") {
  check_error(ErrorCode::io, {"absent.cubin"}, [] { static_cast<void>(Image::file(case_file("absent.cubin"))); });
}

}  // namespace cukload::test
