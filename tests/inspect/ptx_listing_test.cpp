#include <cukload/listing.hpp>

#include "harness/check.hpp"
#include "inspect/file_name.hpp"

#include <algorithm>

namespace cukload::test {

namespace {

constexpr std::string_view module_text = R"(.version 8.0
.target sm_75
.address_size 64
.func leaf();
.func unused() { ret; }
.func (.param .b32 r) middle()
{
  .loc 1 20 1
  call leaf;
}
.func leaf() { .loc 1 30 1 exit; }
.visible .entry k()
{
  .reg .b32 %r<4>; // unused } .loc 1 99 1
  .loc 1 6 2
  .loc 2 3 7, function_name $L__a, inlined_at 1 6 2
  .loc 2 2 7, function_name $L__b+4, inlined_at 2 3 7
  mov.u32 %r1, 1;
  .loc 1 0 2
  mov.u32 %r2, 2;
  .loc 1 7 2
  { .param .b32 r; call (r), middle; }
}
.file 1 "/my code/caf\303\251.cu"
.file 2 "b.h", 0, 0
)";

}  // namespace

TEST_CASE("a PTX listing has the kernel, then what it calls, with each line's source") {
  const std::vector<PtxLine> lines = ptx_listing(Image::text("k.ptx", module_text), "k");
  const auto line = [&](std::string_view text) {
    const auto found = std::ranges::find(lines, text, &PtxLine::text);
    REQUIRE(found != lines.end());
    return *found;
  };
  const std::string file = "/my code/café.cu";
  CHECK(lines.front().text == ".visible .entry k()");
  CHECK(line("  .reg .b32 %r<4>; // unused } .loc 1 99 1").source == SourceLine{});
  CHECK(line("  mov.u32 %r1, 1;").source == SourceLine{"b.h", 2});
  CHECK(line("  mov.u32 %r1, 1;").call_site == SourceLine{file, 6});
  CHECK(line("  mov.u32 %r2, 2;").source == SourceLine{});
  CHECK(line(".func (.param .b32 r) middle()").source == SourceLine{});
  CHECK(line("  call leaf;").call_site == SourceLine{file, 20});
  CHECK(lines.back().source == SourceLine{file, 30});
  CHECK(lines.size() == 15);
}

TEST_CASE("a listing of the wrong kind or kernel is refused") {
  const Image ptx = Image::text("k.ptx", module_text);
  check_error(ErrorCode::not_found, {"leaf"}, [&] { (void)ptx_listing(ptx, "leaf"); });
  check_error(ErrorCode::bad_option, {"k.ptx is PTX", "compile it"}, [&] { (void)disassemble(ptx); });
}

TEST_CASE("file names are restored from their escapes") {
  CHECK(detail::unescape_file_name(R"(/a/\303/251.cu)") == "/a/é.cu");
  CHECK(detail::unescape_file_name(R"(/\303\251/251.cu)") == "/é/251.cu");
  CHECK(detail::unescape_file_name(R"(a\"b\\c\/d\)") == R"(a"b\c\d\)");
}

}  // namespace cukload::test
