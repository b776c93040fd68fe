// Linking as the public API offers it.

#include <cukload/compile.hpp>

#include "compile/link/parts.hpp"
#include "harness/toolkit.hpp"

namespace cukload::test {
namespace {

Compiler compiler() { return Compiler(CompilerOptions{.cache = false}); }

TEST_CASE("source links with source, and with its objects") {
  const Source callee = Source::file(case_file("callee.cu"));
  for (const bool lto : {false, true}) {
    const Object object = compiler().compile_object(callee, {.lto = lto});
    CHECK_EQ(object.format() == ObjectFormat::lto_ir, lto);
    for (const Input& other : {Input(case_file("callee.cu")), Input(Object::bytes("callee", object.data()))}) {
      const Image image = compiler().compile(case_file("caller.cu"), {.link = {other}, .lto = lto});
      CHECK_EQ(image.kernel("caller").params.at(0).name, "out");
      CHECK_EQ(has_symbol(image, "supplied_elsewhere"), !lto);
    }
    check_error(ErrorCode::link_failed, {"supplied_elsewhere"}, [&] {
      (void)compiler().compile(case_file("caller.cu"), {.link = {case_file("globals.cu")}, .lto = lto});
    });
  }
}

TEST_CASE("globals keep their names through LTO") {
  const Image image = compiler().compile(case_file("globals.cu"), {.lto = true});
  CHECK(image.global("last_status").space == MemorySpace::device);
  CHECK(image.global("step").space == MemorySpace::constant);
}

TEST_CASE("a kernel that launches a kernel is linked with the device runtime") {
  const Source source = Source::text("a.cu", "__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }");
  for (const bool lto : {false, true}) {
    const auto link = [&] { return compiler().compile(compiler().compile_object(source, {.lto = lto})); };
    if (has_device_runtime()) {
      CHECK_EQ(link().kernels().size(), 2);
    } else {
      report_skip("the toolkit has no libcudadevrt.a");
      check_error(ErrorCode::unavailable, {"libcudadevrt.a"}, link);
    }
  }
}

TEST_CASE("the targets and the format decide what a link gives") {
  CompileOptions options{.targets = {"compute_80"}, .link = {case_file("callee.cu")}, .lto = true};
  CHECK(compiler().compile(case_file("caller.cu"), options).format() == ImageFormat::ptx);
  CHECK(compiler().compile(case_file("today.ptx")).format() == ImageFormat::cubin);
  if (skip_without_nvfatbin()) return;

  options.targets = {"sm_80", "sm_90a", "compute_90"};
  CHECK(compiler().compile(case_file("caller.cu"), options).targets() == options.targets);
  CHECK(compiler().compile(case_file("today.ptx"), {.format = ImageFormat::fatbin}).format() == ImageFormat::fatbin);
}

}  // namespace
}  // namespace cukload::test
