#include "compile/link/parts.hpp"
#include "support/os/file.hpp"

namespace cukload::test {
namespace {

using detail::must_be_linked;
using enum ObjectFormat;

TEST_CASE("only code that can't be loaded must be linked") {
  CHECK(must_be_linked(case_part("callee.cu", cubin).bytes));
  CHECK(must_be_linked(case_part("callee.cu", lto_ir).bytes));
  CHECK_FALSE(must_be_linked(case_part("caller.cu", ptx).bytes));
  CHECK_FALSE(must_be_linked(part("a.cu", "__global__ void k() {}", cubin, "90", true).bytes));
  for (const char* other : {"", "\177ELF", "\x50\xED\x55\xBA", "int main();"}) CHECK_FALSE(must_be_linked(other));
}

TEST_CASE("a foreign file is refused by its kind") {
  const auto check = [](const std::string& bytes, std::string_view kind) {
    check_error(ErrorCode::bad_image, {"x.o", kind}, [&] { (void)read_part("x.o", bytes); });
  };
  check("", "empty");
  check("\x1F\x8B\x08", "gzip");
  check("int main();", "not PTX");
  check("!<arch>\n", "no device code");
  check("!<thin>\n", "thin archive");
  check(detail::read_file("/proc/self/exe"), "host program");
}

TEST_CASE("PTX is decoded in place") {
  CHECK_EQ(read_part("a.ptx", "\xEF\xBB\xBF.version 8.0\r\n.target sm_75\r\n").bytes, ".version 8.0\n.target sm_75\n");
}

TEST_CASE("a cut cubin or cut LTO-IR is a bad image") {
  const LinkPart caller = case_part("caller.cu", lto_ir);
  for (const ObjectFormat form : {cubin, lto_ir}) {
    const std::string whole = case_part("callee.cu", form).bytes;
    for (std::size_t size = 2; size + 8 < whole.size(); size += 1 + size / 16) {
      INFO(size, " bytes of ", to_string(form));
      check_error(ErrorCode::bad_image, {"cut.o"},
                  [&] { link({.parts = {caller, read_part("cut.o", whole.substr(0, size))}}); });
    }
  }
}

}  // namespace
}  // namespace cukload::test
