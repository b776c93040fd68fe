// Each way in which a compile saves time must give the code and warnings of a compile without it.

#include "compile/compiler_state.hpp"
#include "compile/project.hpp"
#include "harness/toolkit.hpp"
#include "support/access.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

namespace cukload::test {
namespace {

int headers_used(const Compiler& compiler) {
  return detail::Access::state(compiler)->dispatcher().tally().headers_used;
}

void check_same_image(const Image& image, const Image& expected) {
  CHECK(std::ranges::equal(image.data(), expected.data()));
  CHECK_EQ(detail::join(image.warnings(), "\n"), detail::join(expected.warnings(), "\n"));
}

/// The runtime's type in a comment turns `--minimal` off.
void check_same_when_minimal(const std::string& code) {
  const Compiler compiler({.cache = false});
  check_same_image(compiler.compile(Source::text("k.cu", code)),
                   compiler.compile(Source::text("k.cu", code + "// cudaError_t")));
}

TEST_CASE("leaving out the runtime's declarations changes no code") {
  check_same_when_minimal(
      "__global__ void k(float* x) { __shared__ float s[32]; s[threadIdx.x] = sinf(*x); printf(\"%f\", s[1]); }");
  check_same_when_minimal(
      "#include <cuda_bf16.h>\n#include <cuda_fp8.h>\n#include <mma.h>\n#include <cstdint>\n"
      "__global__ void k(__half* x, __nv_bfloat16* y, __nv_fp8_e4m3* z) { *z = __nv_fp8_e4m3(*x); *y = float(*z); }");

  const std::string kernel(CachedProject::kernel);
  const auto value_with = [&](const std::string& before) {
    return compile(Source::text("k.cu", before + kernel), {.dialect = Dialect::nvrtc}).kernel("k").max_threads;
  };
  CHECK_EQ(value_with("#ifdef cudaStreamLegacy\n#define VALUE 1\n#else\n#define VALUE 2\n#endif"), 1);
  CHECK_EQ(value_with("#ifdef __CUDACC_RTC_MINIMAL__\n#define VALUE 2\n#else\n#define VALUE 1\n#endif"), 1);
  // No word here names an omitted part, so only the failed compile shows that one is needed.
  CHECK_EQ(value_with("#define JOIN(a, b) a##b\n#define VALUE sizeof(JOIN(cu, daTextureObject_t))"), 8);
}

TEST_CASE_FIXTURE(CachedProject, "a kernel in a header gains from the headers that it begins with") {
  if (skip_before_nvrtc(12080)) return;
  files.write("base.h",
              "#pragma once\n#include <cuda/std/tuple>\n#ifdef KERNEL_H\n#define BASE 32\n#endif\n"
              "template <class T> __device__ bool positive(T x) { return x >= 0; }\n");
  files.write("k.cu", "// The kernel is in the header.\n#include \"kernel.cuh\"\n");
  const Compiler running = compiler();
  for (int edit = 1; edit <= 10; ++edit) {
    files.write("kernel.cuh",
                "#ifndef KERNEL_H\n#define KERNEL_H\n#include \"base.h\"\n"
                "__global__ void __launch_bounds__(BASE + " +
                    std::to_string(edit) + ") k(unsigned* x) { int unused; *x = positive(*x) + __LINE__; }\n#endif\n");
    const CompileOptions with_lines{.line_info = true};
    const Image image = running.compile(files / "k.cu", with_lines);
    CHECK_EQ(image.kernel("k").max_threads, 32 + edit);
    CHECK_EQ(image.warnings().size(), 2);
    check_same_image(image, Compiler({.cache = false}).compile(files / "k.cu", with_lines));
  }
  CHECK_GE(headers_used(running), 2);
}

TEST_CASE_FIXTURE(CachedProject,
                  "a forced include that changes leaves the headers before it precompiled, and never stale") {
  if (skip_before_nvrtc(12080)) return;
  const Source source = Source::text("k.cu", "#define VALUE (FIXED + OP)" + std::string(kernel));
  const Compiler running = compiler();
  for (int edit = 1; edit <= 11; ++edit) {
    const int fixed = edit < 11 ? 32 : 64;
    options = {.headers = {{"fixed.h", "#include <cuda_fp16.h>\n#define FIXED " + std::to_string(fixed)},
                           {"op.h", "#define OP " + std::to_string(edit)}},
               .pre_includes = {"fixed.h", "op.h"}};
    CHECK_EQ(running.compile(source, options).kernel("k").max_threads, fixed + edit);
  }
  CHECK_GE(headers_used(running), 2);
}

TEST_CASE_FIXTURE(CachedProject, "what a compiler remembers of large headers is never stale") {
  const std::string padding = "//" + std::string(200'000, ' ') + '\n';
  const auto write_library = [&](std::string_view parameter) {
    files.write("library.h",
                "#pragma once\n#ifdef __CUDACC_RTC__\n#define KERNEL extern \"C\" __global__\n#endif\n"
                "#ifdef WIDE\nKERNEL void own(long wide) {}\n#else\nKERNEL void own(int " +
                    std::string(parameter) + ") {}\n#endif\n" + padding);
  };
  const Compiler running = compiler();
  const auto signatures = [&](const std::string& before, const std::string& parameter) {
    files.write("k.cu", before + "#include \"library.h\"\n#include \"library.h\"\nKERNEL void k(float* " + parameter +
                            ") {}\n");
    const Image image = running.compile(files / "k.cu");
    CHECK(image.origin().dialect == Dialect::nvrtc);
    return image.kernel("own").params.at(0).name + ' ' + image.kernel("k").params.at(0).name;
  };
  write_library("aa");
  CHECK_EQ(signatures("", "x"), "aa x");
  CHECK_EQ(signatures("", "y"), "aa y");
  CHECK_EQ(signatures("#define WIDE\n", "y"), "wide y");

  const auto time = std::filesystem::last_write_time(files / "library.h");
  write_library("bb");
  std::filesystem::last_write_time(files / "library.h", time);
  CHECK_EQ(signatures("", "y"), "bb y");
}

}  // namespace

}  // namespace cukload::test
