#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "support/encoding.hpp"
#include "support/os/file.hpp"
#include "support/os/process.hpp"

namespace cukload::detail {

using namespace std::string_view_literals;
using test::check_error;

TEST_CASE("text is the same however an editor saved it") {
  for (const std::string_view saved :
       {"a\xC3\xB6\nb"sv, "\xEF\xBB\xBF\x61\xC3\xB6\r\nb"sv, "a\xC3\xB6\rb\0"sv, "\xFF\xFE\x61\0\xF6\0\r\0\n\0b\0"sv,
        "\xFE\xFF\0a\0\xF6\0\n\0b"sv, "a\0\xF6\0\n\0b\0"sv, "\xFF\xFE\0\0a\0\0\0\xF6\0\0\0\n\0\0\0b\0\0\0"sv}) {
    CHECK(is_text(saved));
    CHECK(decode_text(saved) == "a\xC3\xB6\nb");
  }
  CHECK(decode_text("\xFF\xFE\x3D\xD8\x00\xDE"sv) == "\xF0\x9F\x98\x80");
  CHECK_FALSE(is_text("\177ELF\2\1\1\0\0\0\1"sv));
}

TEST_CASE("a file that can't be read gives the cause") {
  const test::Scratch folder;
  check_error(ErrorCode::io, {"absent.cu", "No such file"}, [&] { (void)read_file(folder / "absent.cu"); });
  check_error(ErrorCode::io, {"Is a directory"}, [&] { (void)read_file(folder.path()); });
  check_error(ErrorCode::limit_exceeded, {"limit of 8 KiB"}, [&] { (void)read_file("/dev/zero", 8192); });
}

TEST_CASE("writing a file follows a link, and leaves nothing else behind") {
  const test::Scratch folder;
  std::filesystem::create_symlink(folder.write("real", "old"), folder / "link");
  write_file(folder / "link", "new");
  CHECK(read_file(folder / "real") == "new");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("a child process gets its words, input and environment as they are") {
  const ProcessResult result = run_process(
      {.words = {"sh", "-c", R"(cat; printf %s "$0$X" >&2; exit 3)", "$(a b)"}, .environment = {"X=1"}, .input = "in"});
  CHECK(result.status == 3);
  CHECK(result.out == "in");
  CHECK(result.err == "$(a b)1");
  check_error(ErrorCode::unavailable, {"no-such-program"}, [] { (void)run_process({.words = {"no-such-program"}}); });
}

}  // namespace cukload::detail
