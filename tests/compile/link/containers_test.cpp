#include "compile/link/link_log.hpp"
#include "compile/link/parts.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"

namespace cukload::test {
namespace {

using enum ObjectFormat;

constexpr std::array containers{"callee.fatbin", "callee.o", "libcallee.a"};

LinkPart built_part(const std::string& name) {
  return read_part(name, detail::read_file(built_file("tests/compile/link") / name));
}

TEST_CASE("nvcc's files are told apart") {
  CHECK(built_part("callee.fatbin").format == fatbin);
  CHECK(built_part("callee.o").format == host_object);
  CHECK(built_part("libcallee.a").format == archive);
  for (const char* name : containers) CHECK(detail::must_be_linked(built_part(name).bytes));
  check_error(ErrorCode::bad_image, {"host.o", "no device code", "nvcc -dc"}, [] { (void)built_part("host.o"); });
}

TEST_CASE("a container gives its machine code, its PTX or its LTO-IR") {
  if (skip_without_own_nvcc()) return;
  for (const ObjectFormat form : forms) {
    const LinkPart caller = case_part("caller.cu", form, "80");
    for (const std::string name : containers) {
      for (const std::string target : {"sm_86", "sm_90"}) {
        INFO(to_string(form), " with ", name, " for ", target);
        if (form == cubin && target == "sm_90") continue;
        const Image image = link({.parts = {built_part(name), caller}, .target = target, .lto = target == "sm_90"});
        CHECK_EQ(image.kernel("caller").arch, target);
        CHECK_EQ(has_symbol(image, "supplied_elsewhere"), form != lto_ir);
      }
    }
  }
  CHECK(has_symbol(link({.parts = {case_part("caller.cu", cubin), built_part("callee.o")}}), "supplied_elsewhere"));
}

TEST_CASE("code that nvJitLink can't read is blamed on its release") {
  const detail::ToolRun run{.log = "ERROR 4: bad input:k.cu\n", .refused = "k.cu"};
  check_error(ErrorCode::link_failed, {"k.cu", "newer CUDA release", "CUDA_HOME"},
              [&] { detail::fail_run(run, "a.cu, k.cu", "sm_90"); });
}

TEST_CASE("an archive's member is named in errors") {
  check_error(ErrorCode::wrong_target, {"libnarrow.a(callee_for_sm_80_only.o) has no code for sm_90", "holds sm_80"},
              [] { link({.parts = {case_part("globals.cu", ptx), built_part("libnarrow.a")}}); });
  check_error(ErrorCode::link_failed, {"'supplied_elsewhere' is defined twice", "libcallee.a(callee.o)"},
              [] { link({.parts = {case_part("callee.cu", ptx), built_part("libcallee.a")}}); });
}

TEST_CASE("a cut container is a bad image") {
  for (const std::string name : containers) {
    const std::string whole = built_part(name).bytes;
    for (std::size_t size = 1; size + 1 < whole.size(); size += 37) {
      INFO(size, " bytes of ", name);
      check_error(ErrorCode::bad_image, {name}, [&] { (void)read_part(name, whole.substr(0, size)); });
    }
  }
}

}  // namespace
}  // namespace cukload::test
