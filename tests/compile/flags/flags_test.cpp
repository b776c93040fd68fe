// nvcc's flags and variables mean the same on every route.

#include "compile/flags/flag_lists.hpp"
#include "harness/command/project.hpp"
#include "harness/stored_values.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

struct Flags {
  Project project;

  /// Calls `check` with the PTX that each compiler gives.
  void on_both(std::string_view code, const Words& words, const std::function<void(const std::string&)>& check,
               const Words& environment = {}) const {
    project.write("k.cu", code);
    for (const std::string compiler : {"nvrtc", "nvcc"}) {
      INFO(compiler);
      project.cukload(joined({"compile", "k.cu", "-o", "k.ptx", "--compiler", compiler}, words), environment).expect(0);
      check(project.read("k.ptx"));
    }
  }

  void check_stores(std::string_view code, const Words& words, std::string_view values,
                    const Words& environment = {}) const {
    on_both(
        code, joined(words, {"--arch", "compute_90"}),
        [&](const std::string& ptx) { CHECK_EQ(stored_in_ptx(ptx), values); }, environment);
  }
};

TEST_CASE("one -D is split where nvcc splits it, unless that would break a value") {
  CHECK(detail::split_macros("A=1,B,F(x,y)=x") == Words{"A=1", "B", "F(x,y)=x"});
  CHECK(detail::split_macros("A=1<<2,B=8>>1") == Words{"A=1<<2", "B=8>>1"});
  for (const std::string one : {"T=pair<int,float>", "LIST=1,2,3", "TEXT=\"a,b\"", "CALL=f(a,b)"})
    CHECK(detail::split_macros(one) == Words{one});
  CHECK(detail::split_macros(detail::escaped_macro("ARGS=a,b")) == Words{"ARGS=a,b"});
}

TEST_CASE_FIXTURE(Flags, "macros and headers come from flags and from the environment, in nvcc's order") {
  project.write("forced.h", "#define FORCED (A + B)");
  project.write("system/level.h", "#define LEVEL 7");
  project.write("late/level.h", "#define LEVEL 8");
  project.write("late/other.h", "#define OTHER 9");
  project.write("flags.txt", "-DFROM_FILE=4");
  check_stores(R"(#include <level.h>
#include <other.h>
#ifdef GONE
#error -U was ignored
#endif
__global__ void k(int* out) { out[0] = FORCED; out[1] = BACK; out[2] = LEVEL; out[3] = OTHER; out[4] = FROM_FILE; out[5] = LAST; })",
               {"-DA=1,B=2", "-include", "forced.h", "-DGONE", "-UGONE", "-UBACK", "-DBACK=5", "-isystem", "system",
                "--options-file", "flags.txt"},
               "k: 3 5 7 9 4 6", {"CPLUS_INCLUDE_PATH=late", "NVCC_APPEND_FLAGS=-DLAST=6 -arch=sm_75"});
}

TEST_CASE_FIXTURE(Flags, "a flag's own macro is defined with it, and not without") {
  constexpr std::string_view code = R"(
#if defined(__CUDACC_RELAXED_CONSTEXPR__) && defined(__CUDACC_EXTENDED_LAMBDA__)
#define N 1
#elif !defined(__CUDACC_RELAXED_CONSTEXPR__) && !defined(__CUDACC_EXTENDED_LAMBDA__) && !defined(__STRICT_ANSI__)
#define N 2
#endif
__global__ void k(int* out) { *out = N; })";
  check_stores(code, {"--expt-relaxed-constexpr", "--extended-lambda"}, "k: 1");
  check_stores(code, {}, "k: 2");
}

TEST_CASE_FIXTURE(Flags, "a macro may have a name that the runtime's headers use") {
  check_stores("__global__ void k(int* out) { *out = sizeof(T); }", {"-DT=double"}, "k: 8");
}

TEST_CASE_FIXTURE(Flags, "the flags for floating point are honoured, and those for the host are ignored") {
  const Words makefile{"-ccbin",
                       "g++",
                       "-m64",
                       "-O3",
                       "-g",
                       "-c",
                       "-x",
                       "cu",
                       "-Xcompiler",
                       "-fPIC,-Wall",
                       "-lcublas",
                       "-L/usr/lib",
                       "-t0",
                       "-forward-unknown-to-host-compiler",
                       "-Wextra",
                       "-arch=compute_90",
                       "--fmad=false",
                       "-ftz",
                       "true",
                       "--prec-div=false",
                       "-prec-sqrt=false"};
  on_both("__global__ void k(float* p) { p[0] = p[1] * p[2] + p[3]; p[4] = sqrtf(p[5]) / p[6]; }", makefile,
          [](const std::string& ptx) {
            check_contains(ptx, {"mul.rn.ftz.f32", "div.full.ftz.f32", "sqrt.approx.ftz.f32"});
            CHECK_FALSE(detail::contains(ptx, "fma."));
          });
}

TEST_CASE_FIXTURE(Flags, "code can be made from an older architecture, and the assembler gets its options") {
  if (skip_without_own_nvcc()) return;
  project.write("k.cu", "__global__ void __launch_bounds__(__CUDA_ARCH__) k(int* out) { *out = 1; }");
  for (const std::string compiler : {"nvrtc", "nvcc"}) {
    for (const Words& targets : {Words{"--generate-code", "arch=compute_80,code=sm_90"},
                                 Words{"-arch=compute_80", "-code=sm_90", "-rdc=true"}}) {
      const Json result =
          project.cukload(joined({"inspect", "k.cu", "--json", "--compiler", compiler}, targets)).json();
      CHECK_EQ(result["kernels"].at(0)["arch"].text(), "sm_90");
      CHECK_EQ(result["kernels"].at(0)["max_threads"].dump(), "800");
      CHECK_EQ(result["warnings"].dump(), "[]");
    }
    check_contains(project.cukload({"inspect", "k.cu", "--json", "--compiler", compiler, "-Xptxas", "-v,-O1"})
                       .json()["warnings"]
                       .dump(),
                   {"registers"});
  }
}

TEST_CASE_FIXTURE(Flags, "a flag that can't be honoured is refused") {
  project.write("k.cu", "__global__ void k() { int unused; }");
  project.cukload({"inspect", "k.cu", "-Xcompiler", "-funsigned-char"}).expect(2, {"-funsigned-char"});
  project.cukload({"inspect", "k.cu", "-keep-device-functions", "--compiler", "nvrtc"}).expect(2, {"NVRTC has no"});
  CHECK_EQ(project.cukload({"inspect", "k.cu", "-keep-device-functions", "--json"}).json()["compiler"].text(), "nvcc");
  project.cukload({"inspect", "k.cu", "-Werror", "all-warnings"}).expect(1, {"unused"});
}

TEST_CASE_FIXTURE(Flags, "a command that is shown keeps every flag") {
  project.write("k.cu", "__global__ void k() {}");
  project
      .cukload({"run", "k.cu", "--show-command", "--dry-run", "-DA=x\\,y", "--fmad=false", "--dialect", "nvrtc",
                "--without-header", "a.h"})
      .expect(0, {"'A=x\\,y'", "--fmad=false", "--dialect nvrtc", "--without-header a.h"});
}

}  // namespace
}  // namespace cukload::test
