#include "compile/link/parts.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

#include <future>

namespace cukload::test {
namespace {

using enum ObjectFormat;

void check_refused(ErrorCode code, std::initializer_list<std::string_view> parts, const LinkJob& job) {
  check_error(code, parts, [&] { link(job); });
}

/// Checks that two files are refused together, in each pair of forms that isn't pure LTO.
void check_conflict(const std::string& first, const std::string& second,
                    std::initializer_list<std::string_view> parts) {
  std::vector<LinkPart> seconds;
  seconds.reserve(forms.size());
  for (const ObjectFormat form : forms) seconds.push_back(part("b.cu", second, form));
  for (const ObjectFormat form : forms) {
    const LinkPart one = part("a.cu", first, form);
    for (const LinkPart& other : seconds) {
      if (form == lto_ir && other.format == lto_ir) continue;
      INFO(to_string(form), " with ", to_string(other.format));
      check_refused(ErrorCode::link_failed, parts, {.parts = {one, other}});
    }
  }
}

TEST_CASE("every pair of forms links, and only LTO-IR is inlined") {
  for (const ObjectFormat first : forms) {
    for (const ObjectFormat second : forms) {
      INFO(to_string(first), " with ", to_string(second));
      const std::vector parts{case_part("caller.cu", first), case_part("callee.cu", second)};
      for (const bool lto : {false, true}) {
        const Image image = link({.parts = parts, .lto = lto});
        CHECK_EQ(image.kernel("caller").arch, "sm_90");
        CHECK_EQ(has_symbol(image, "supplied_elsewhere"), first != lto_ir || second != lto_ir);
      }
    }
  }
}

TEST_CASE("declarations that agree link, whatever their types") {
  const std::string common = R"(
    struct Odd { char c[3]; }; struct Wide { double d[3]; }; struct Empty {};
    extern __shared__ int dynamic[];
    template <int N> __global__ void instance(int* out) { *out = N + dynamic[0]; }
    template __global__ void instance<1>(int*);
    inline __noinline__ __device__ int twice(int x) { return 2 * x; }
    static __device__ int own;
    extern "C" __device__ Wide mixed(char, short, bool, Odd, Wide, Empty, float4, long, double, void*))";
  const std::string user = common + R"(; extern __device__ int table[];
    __global__ void k(Wide* w) { *w = mixed(1, 2, true, {}, *w, {}, {}, twice(table[own++]), 3, w); })";
  const std::string definer = common + "{ return {{1.0 * twice(own++)}}; } __device__ int table[5];";
  for (const ObjectFormat first : forms) {
    for (const ObjectFormat second : forms) {
      CHECK_EQ(link({.parts = {part("a.cu", user, first), part("b.cu", definer, second)}}).kernels().size(), 2);
    }
  }
}

TEST_CASE("each undefined function and variable is named") {
  const std::string code = R"(
    namespace geo { __device__ int area(float); } __device__ int other(); extern __device__ int level;
    __global__ void k(int* out) { *out = geo::area(2) + other() + level; })";
  for (const ObjectFormat form : forms) {
    INFO(to_string(form));
    check_refused(ErrorCode::link_failed, {"'geo::area(float)', which a.cu uses", "'other()'", "'level'"},
                  {.parts = {part("a.cu", code, form)}});
    check_refused(ErrorCode::link_failed, {"'level'", "undefined"},
                  {.parts = {part("a.cu", "extern __device__ int level; __global__ void k() { ++level; }", form)}});
    check_refused(ErrorCode::link_failed, {"'supplied_elsewhere'", "'supplied_elsewhere(int)'", "extern \"C\""},
                  {.parts = {case_part("caller.cu", form),
                             part("b.cu", "__device__ int supplied_elsewhere(int v) { return v; }", form)}});
  }
}

TEST_CASE("a duplicate is named") {
  const std::string function = "__device__ int f(int v) { return v; } static __global__ void k() {}";
  check_conflict(function, function, {"'f(int)' is defined twice", "a.cu", "b.cu"});
  check_conflict("__device__ int v;", "__device__ int v = 2;", {"'v' is defined twice"});
  check_refused(ErrorCode::link_failed, {"'f(int)'", "b.cu"},
                {.parts = {part("a.cu", function, lto_ir), part("b.cu", function, lto_ir)}});
}

TEST_CASE("declarations that disagree are refused") {
  const std::string reader = "extern __device__ int v; __global__ void k(int* out) { *out = v; }";
  check_conflict(reader, "__device__ long v;", {"'v'", "4 bytes in a.cu", "8 bytes in b.cu"});
  check_conflict(reader, "__constant__ int v;", {"'v'", "__constant__"});
  check_conflict("extern \"C\" __device__ int f(int); __global__ void k(int* out) { *out = f(1); }",
                 "extern \"C\" __device__ int f(double, int v) { return v; }", {"'f'", "takes 4 bytes", "8 + 4"});
}

TEST_CASE("a part must have code for the target") {
  for (const ObjectFormat form : forms) {
    INFO(to_string(form));
    check_refused(ErrorCode::wrong_target, {"callee.cu has no code for sm_80"},
                  {.parts = {case_part("caller.cu", form, "80"), case_part("callee.cu", form)}, .target = "sm_80"});
    const std::vector parts{case_part("caller.cu", form, "90a"), case_part("callee.cu", form)};
    CHECK_EQ(link({.parts = parts, .target = "sm_90a"}).targets().at(0), "sm_90a");
  }
  check_refused(ErrorCode::wrong_target, {"compute_90a"}, {.parts = {case_part("callee.cu", ptx, "90a")}});
  check_refused(ErrorCode::wrong_target, {"sm_990"}, {.parts = {case_part("callee.cu", ptx)}, .target = "sm_990"});
}

TEST_CASE("a finished cubin stands alone") {
  const LinkPart finished = part("whole.cubin", "__global__ void k() {}", cubin, "90", true);
  CHECK(bytes_of(link({.parts = {finished}})) == finished.bytes);
  check_refused(ErrorCode::link_failed, {"whole.cubin", "-rdc"}, {.parts = {case_part("callee.cu", ptx), finished}});
}

TEST_CASE("kernels and globals survive LTO") {
  const LinkPart more = part("more.cu",
                             "__device__ int unused = 3; __managed__ int both; static __global__ void local() {}"
                             "__global__ void idle() {}",
                             lto_ir);
  for (const ObjectFormat form : {lto_ir, cubin}) {
    const Image image = link({.parts = {case_part("globals.cu", lto_ir), more, case_part("callee.cu", form)}});
    for (const char* name : {"last_status", "step", "unused", "both"}) CHECK_EQ(image.global(name).size, 4);
    for (const char* name : {"work", "local", "idle"}) CHECK_EQ(image.kernel(name).name, name);
  }
}

TEST_CASE("LTO makes PTX, and takes the job's options") {
  const LinkPart caller = case_part("caller.cu", lto_ir);
  const LinkPart callee = case_part("callee.cu", lto_ir);
  check_contains(bytes_of(link({.parts = {caller, callee}, .target = "compute_90"})), {".entry caller", ", 34;"});
  check_refused(ErrorCode::link_failed, {"'supplied_elsewhere'"}, {.parts = {caller}, .target = "compute_90"});
  check_refused(ErrorCode::link_failed, {"LTO-IR", "callee.cu", "sm_90"},
                {.parts = {caller, case_part("callee.cu", cubin)}, .target = "compute_90"});

  const LinkPart root = part("a.cu", "__global__ void k(float* x) { printf(\"%f\", *x); }", lto_ir);
  check_contains(bytes_of(link({.parts = {root}, .target = "compute_90"})), {"cvt.f64.f32", "vprintf"});
  check_contains(bytes_of(link({.parts = {root}, .target = "compute_90", .fast_math = true})), {"cvt.ftz.f64.f32"});
  check_contains(bytes_of(link({.parts = {caller, callee}, .debug = true, .line_info = true})), {"debug_line_sass"});
}

TEST_CASE("LTO fuses a multiply and an add unless it is told not to") {
  const LinkPart code = part("a.cu", "__global__ void k(float* x) { x[0] = x[1] * x[2] + x[3]; }", lto_ir);
  check_contains(bytes_of(link({.parts = {code}, .target = "compute_90"})), {"fma.rn.f32"});
  check_contains(bytes_of(link({.parts = {code}, .target = "compute_90", .flags = {"--fmad=false"}})), {"mul.rn.f32"});
}

TEST_CASE("cudadevrt is added only where it is needed, and stays out of the lists") {
  if (skip_if(!has_device_runtime(), "the toolkit has no libcudadevrt.a")) return;
  const std::string code =
      "__device__ int n; __global__ void child() { ++n; }"
      "__global__ void parent() { child<<<1, 1>>>(); }";
  for (const ObjectFormat form : forms) {
    INFO(to_string(form));
    const Image image = link({.parts = {part("a.cu", code, form)}});
    CHECK(has_symbol(image, "cudartErrorTable"));
    CHECK_EQ(image.kernels().size(), 2);
    CHECK_EQ(image.globals().size(), 1);
    CHECK_FALSE(has_symbol(link({.parts = {case_part("globals.cu", form)}}), "cudartErrorTable"));
  }
  check_refused(ErrorCode::link_failed, {"device runtime", "sm_90"},
                {.parts = {part("a.cu", code, lto_ir)}, .target = "compute_90"});
}

TEST_CASE("threads link side by side, and one's failure is its own") {
  const detail::Linker linker(toolkit());
  const LinkPart caller = case_part("caller.cu", ptx);
  std::vector<std::future<int>> threads;
  threads.reserve(forms.size());
  for (const ObjectFormat form : forms) {
    threads.push_back(std::async(std::launch::async, [&, callee = case_part("callee.cu", form)] {
      int right = 0;
      for (int round = 0; round < 4; ++round) {
        right += linker.run({.parts = {caller, callee}, .target = "sm_90"}).warnings.empty() ? 1 : 0;
        try {
          (void)linker.run({.parts = {caller}, .target = "sm_90"});
        } catch (const Error& error) {
          right += detail::contains(error.what(), "supplied_elsewhere") ? 1 : 0;
        }
      }
      return right;
    }));
  }
  for (std::future<int>& thread : threads) CHECK_EQ(thread.get(), 8);
}

}  // namespace
}  // namespace cukload::test
