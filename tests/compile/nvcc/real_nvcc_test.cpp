// Compiles with the real nvcc, which is slow: each run checks as much as it can.

#include <cukload/compile.hpp>

#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

constexpr CompilerChoice by_nvcc = CompilerChoice::nvcc;

TEST_CASE("nvcc gives names, types and instances, and the probe leaves no trace") {
  const Source source = Source::text("kinds.cu", R"(
#include <vector>
struct Wide { int values[5]; };
enum class Mode : short { plain };
__constant__ double table[3];
extern "C" __global__ void unmangled(const Wide* in, Mode mode, unsigned* out) { *out = in->values[0] * table[1]; }
#define KERNEL(name) extern "C" __global__ void name(double* p, unsigned q) { *p = q; }
KERNEL(from_macro)
namespace geo { template <class T, int N> __global__ void fill(T* out) { *out = T(); } }
int main() { geo::fill<float, 3><<<1, 1>>>(std::vector<float>(1).data()); })");
  const Image image = compile(
      source, {.targets = {"compute_80"}, .instantiate = {"fill<Wide, 7>", "fill<float, 3>"}, .compiler = by_nvcc});
  CHECK_EQ(image.origin().compiler, "nvcc");
  CHECK_EQ(image.kernels().size(), 4);
  const KernelInfo& unmangled = image.kernel("unmangled");
  CHECK_EQ(unmangled.arch, "compute_80");
  CHECK_EQ(unmangled.signature(), "unmangled(const Wide* in, Mode mode, unsigned int* out)");
  CHECK_EQ(unmangled.params[0].type.element_size, 20);
  CHECK(unmangled.params[1].type.scalar == Scalar::i16);
  CHECK_EQ(image.kernel("from_macro").params[0].type.name, "double*");
  CHECK_EQ(image.kernel("fill<Wide,7>").params[0].type.element_size, 20);
  CHECK_EQ(image.kernel("fill<float,3>").params[0].name, "out");
  CHECK_EQ(image.global("table").type.name, "double[3]");
  CHECK_FALSE(detail::contains({reinterpret_cast<const char*>(image.data().data()), image.data().size()}, "cukload"));
}

TEST_CASE("nvcc's LTO-IR and relocatable code link") {
  if (skip_without_own_nvcc()) return;
  const Compiler compiler;
  const Source callee = Source::text("callee.cu", "__device__ int twice(int x) { return 2 * x; }");
  const Source caller =
      Source::text("caller.cu", "__device__ int twice(int); __global__ void k(int* p) { *p = twice(*p); }");
  for (const bool lto : {false, true}) {
    const Object object = compiler.compile_object(callee, {.lto = lto, .compiler = by_nvcc});
    CHECK(object.format() == (lto ? ObjectFormat::lto_ir : ObjectFormat::cubin));
    CHECK_EQ(compiler.compile(caller, {.link = {object}, .lto = lto}).kernel("k").arch, "sm_90");
  }
}

TEST_CASE("a bad instance's name is no compile error") {
  check_error(ErrorCode::not_found, {"can't instantiate fil<int>", "\"fil\" is undefined"}, [] {
    static_cast<void>(compile(case_file("names.cu"), {.instantiate = {"fil<int>"}, .compiler = by_nvcc}));
  });
}

TEST_CASE("paths and macros stay text on their way through nvcc") {
  const Project project;
  const std::string odd = "a, b $(touch made) `touch made` 'q' é漢";
  const std::string marker = (project / "made").string();
  project.write(odd + "/in, c/h é.h", "#pragma once\n__device__ void f() {\tint   /* why */  unused; }\n");
  project.write(odd + "/k \"$x.CU", R"(#include "h é.h"
#ifdef SNEAKED
#error the environment reached nvcc
#endif
__global__ void __launch_bounds__(sizeof(TEXT) + SUM(1, 2)) k() { f(); })");
  std::filesystem::create_directory(project / (odd + "/tmp"));
  const std::string text = "x, $(touch " + marker + ") `touch " + marker + "`";
  const Words words{"inspect", odd + "/k \"$x.CU", "-I",        odd + "/in, c", "-D",   "TEXT=\"" + text + '"',
                    "-D",      "SUM(a,b)=a+b",     "-lineinfo", "--compiler",   "nvcc", "--json"};
  const Words environment{"NVCC_APPEND_FLAGS=-Xcompiler `touch${IFS}" + marker + "`", "INCLUDES=-DSNEAKED",
                          "CPATH=" + odd, "TMPDIR=" + (project / (odd + "/tmp")).string()};
  for (const char* use : {"miss", "hit"}) {
    const Json result = project.cukload(words, environment).json();
    CHECK_EQ(result["cache"].text(), use);
    CHECK_EQ(result["compiler"].text(), "nvcc");
    CHECK_EQ(result["kernels"].at(0)["max_threads"].dump(), std::to_string(text.size() + 4));
    check_contains(result["warnings"].at(0).text(), {odd + "/in, c/h é.h:2:40: warning", "/* why */"});
  }
  CHECK_FALSE(std::filesystem::exists(marker));
}

TEST_CASE("auto turns to nvcc for a header that only the host has, and says so after a move too") {
  Project project;
  project.write("k.cu", "#include <sys/utsname.h>\n__global__ void __launch_bounds__(sizeof(utsname)) k() {}\n");
  for (const char* use : {"miss", "hit"}) {
    const std::string file = project / "k.cu";
    const Json result = project.cukload({"inspect", file, "--json"}).json();
    CHECK_EQ(result["cache"].text(), use);
    CHECK_EQ(result["compiler"].text(), "nvcc");
    CHECK_EQ(result["kernels"].at(0)["max_threads"].dump(), "390");
    check_contains(result["notes"].at(0).text(), {"nvcc was used", file + ':'});
    if (result["cache"].text() == "miss") project.move();
  }
  project.cukload({"inspect", "k.cu", "--compiler", "nvrtc"}).expect(1, {"k.cu:"});
}

TEST_CASE("a mistake is reported once, at its line and column") {
  const Project project;
  project.write("k.cu", "#include <vector>\n__global__ void k(int* p) {   *p =  oops; }\nint main() {}\n");
  const Outcome outcome = project.cukload({"inspect", "k.cu"});
  outcome.expect(1, {"k.cu:2:37: error", "__global__ void k(int* p) {   *p =  oops; }"});
  CHECK_EQ(outcome.err.find("is undefined"), outcome.err.rfind("is undefined"));
}

TEST_CASE("nvcc reads the user's folders itself where no snapshot can be taken") {
  const Project project;
  project.write("a b/level.h", "#include_next <level.h>\n");
  project.write("c,d/level.h", "#define LEVEL 64\n");
  project.write("up.h", "#define UP 32\n");
  project.write("src/k.cu",
                "#include <level.h>\n#include \"../up.h\"\n__global__ void __launch_bounds__(LEVEL + UP) k() {}");
  const Json result =
      project.cukload({"inspect", "src/k.cu", "-I", "a b", "-I", "c,d", "--compiler", "nvcc", "--json"}).json();
  CHECK_EQ(result["cache"].text(), "off");
  CHECK_EQ(result["kernels"].at(0)["max_threads"].dump(), "96");
}

}  // namespace
}  // namespace cukload::test
