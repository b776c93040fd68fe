#include <cukload/compile.hpp>

#include "compile/target_choice.hpp"
#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

#include <sys/resource.h>

#include <array>

namespace cukload {

using test::case_file;
using test::check_error;

TEST_CASE("an error has the user's file, line and column, and nothing of cukload's own") {
  const std::string message = check_error(ErrorCode::compile_failed, {"my (1).cu:3:12: error", "\"nope\""}, [] {
    (void)compile(Source::text("my (1).cu", "extern \"C\" __global__ void k(int* p) {\n\n    p[0] = nope;\n}"));
  });
  const std::string unclosed = check_error(ErrorCode::compile_failed, {"open.cu"}, [] {
    (void)compile(Source::text("open.cu", "__global__ void k(int* p) {\n  if (p) {\n}\n"));
  });
  CHECK_FALSE(detail::contains(message + unclosed, "__cukload"));
}

TEST_CASE("warnings are data") {
  const Image image = compile(Source::text("w.cu", "__global__ void k() {\n\tint unused;\n}"));
  REQUIRE(image.warnings().size() == 1);
  test::check_contains(image.warnings().front(), {"w.cu:2:6: warning", "unused"});
}

TEST_CASE("the a target is taken when the code needs it, and named where it can't be") {
  const Source source = Source::file(case_file("hopper_only.cu"));
  CHECK(compile(source, {.gpu = "sm_90"}).targets() == std::vector<std::string>{"sm_90a"});
  check_error(ErrorCode::compile_failed, {"for sm_89: it needs sm_90a"},
              [&] { (void)compile(source, {.gpu = "sm_89"}); });
  check_error(ErrorCode::compile_failed, {"it needs sm_90a"}, [&] { (void)compile(source, {.targets = {"sm_90"}}); });
  CHECK(compile(Source::file(case_file("bom_crlf.cu"))).targets() == std::vector<std::string>{"sm_90"});
}

TEST_CASE("a GPU newer than NVRTC gets PTX, and an older one an error") {
  CHECK(compile(Source::file(case_file("trap.cu")), {.gpu = "sm_990"}).format() == ImageFormat::ptx);
  constexpr std::array supported{75, 80, 90};
  CHECK(to_string(detail::target_for_gpu(86, supported)) == "compute_80");
  check_error(ErrorCode::wrong_target, {"sm_70", "sm_75"}, [&] { (void)detail::target_for_gpu(70, supported); });
}

TEST_CASE("the toolkit's headers and the file's own need no flags") {
  const test::Scratch folder;
  folder.write("a dir/own.h", "constexpr int threads = SIZE;");
  const auto file = folder.write("a dir/k.cu", R"(
#include <cuda_fp16.h>
#include <cuda/std/type_traits>
#include <cub/block/block_reduce.cuh>
#include "own.h"
__global__ void __launch_bounds__(threads) k(__half* out) { *out = cub::BlockReduce<float, threads>().Sum(1.0f); }
)");
  if (test::skip_without_cub()) {
    check_error(ErrorCode::compile_failed, {"CUB from CUDA 12.5 on"},
                [&] { (void)compile(file, {.defines = {"SIZE=64"}}); });
    return;
  }
  const Image image = compile(file, {.defines = {"SIZE=64"}});
  CHECK(image.kernel("k").max_threads == 64);
  CHECK(image.kernel("k").params.at(0).type.scalar == Scalar::f16);
  CHECK(image.costs().has(Phase::read));
  CHECK(image.costs().has(Phase::compile));
}

TEST_CASE("wrong options and names are told from wrong source") {
  const Source source = Source::file(case_file("names.cu"));
  check_error(ErrorCode::not_found, {"fil<int>", "undefined"},
              [&] { (void)compile(source, {.instantiate = {"fil<int>"}}); });
  check_error(ErrorCode::bad_option, {"--no-such"}, [&] { (void)compile(source, {.flags = {"--no-such"}}); });
  check_error(ErrorCode::bad_option, {"hopper"}, [&] { (void)compile(source, {.targets = {"hopper"}}); });
  check_error(ErrorCode::unavailable, {"/no/toolkit"},
              [&] { (void)Compiler({.toolkit = "/no/toolkit"}).compile(source); });
}

TEST_CASE("a template in a namespace is instantiated by its short name, and symbols in errors are readable") {
  const Source source = Source::text("ns.cu", "namespace geo { template <int N> __global__ void f() {} }");
  CHECK(compile(source, {.instantiate = {"f<3>"}}).kernel("f<3>").name == "geo::f<3>");
  check_error(ErrorCode::compile_failed, {"'ext(int)'"}, [] {
    (void)compile(Source::text("ext.cu", "__device__ void ext(int); __global__ void k() { ext(1); }"));
  });
}

TEST_CASE("compiling leaves the process's stack limit alone") {
  rlimit before{};
  rlimit after{};
  ::getrlimit(RLIMIT_STACK, &before);
  const rlimit lowered{.rlim_cur = rlim_t{4} << 20U, .rlim_max = before.rlim_max};
  ::setrlimit(RLIMIT_STACK, &lowered);
  (void)compile(Source::text("stack.cu", "__global__ void k() {}"));
  ::getrlimit(RLIMIT_STACK, &after);
  ::setrlimit(RLIMIT_STACK, &before);
  CHECK(after.rlim_cur == lowered.rlim_cur);
}

}  // namespace cukload
