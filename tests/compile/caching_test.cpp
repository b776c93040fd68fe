#include "compile/project.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

namespace cukload::test {

using enum CacheUse;

TEST_CASE_FIXTURE(CachedProject, "a hit has the names, types and warnings of a compile, also in a moved project") {
  for (const std::string folder : {"old", "new place"}) {
    files.write(folder + "/k.cu", "#include \"inc/k.cuh\"\n__constant__ float scale;");
    files.write(folder + "/inc/k.cuh", "extern \"C\" __global__ void k(const float* in, short n) {\n  int unused;\n}");
  }
  const Image compiled = build("old/k.cu");
  const Image found = build("new place/k.cu");
  CHECK(found.origin().cache == hit);
  CHECK_FALSE(found.costs().has(Phase::compile));
  CHECK(found.kernels() == compiled.kernels());
  CHECK(found.globals() == compiled.globals());
  CHECK(found.kernel("k").signature() == "k(const float* in, short n)");
  REQUIRE(found.warnings().size() == 1);
  check_contains(found.warnings().front(), {"new place/inc/k.cuh:2:7: warning"});
}

TEST_CASE_FIXTURE(CachedProject, "a moved project misses when its path ends up in the code") {
  std::string before = "#define VALUE 1";
  SUBCASE("by __FILE__") { before += "\n__device__ int length = sizeof(__FILE__);"; }
  SUBCASE("by assert") { before += "\n__global__ void checked(int n) { assert(n); }"; }
  SUBCASE("by assert, in PTX") {
    before += "\n__global__ void checked(int n) { assert(n); }";
    options.format = ImageFormat::ptx;
  }
  SUBCASE("by line information") { options.line_info = true; }
  write_kernel(before, "a/k.cu");
  write_kernel(before, "b/k.cu");
  expect(1, miss, "a/k.cu");
  expect(1, miss, "b/k.cu");
  expect(1, hit, "b/k.cu");
}

TEST_CASE_FIXTURE(CachedProject, "each option is part of the key") {
  write_kernel("#define VALUE 1\ntemplate <int> __global__ void t() {}");
  expect(1, miss);
  CHECK(compiler().find(files / "k.cu").has_value());
  for (const CompileOptions& other : std::vector<CompileOptions>{{.targets = {"sm_90a"}},
                                                                 {.instantiate = {"t<1>"}},
                                                                 {.defines = {"A", "B"}},
                                                                 {.defines = {"A; B"}},
                                                                 {.gpu = "sm_80"},
                                                                 {.standard = "c++17"},
                                                                 {.standard = "c++20"},
                                                                 {.debug = true},
                                                                 {.fast_math = true},
                                                                 {.max_registers = 32},
                                                                 {.flags = {"--fmad=false"}},
                                                                 {.format = ImageFormat::ptx},
                                                                 {.dialect = Dialect::nvrtc},
                                                                 {.without_headers = {"a.h"}}}) {
    CHECK_FALSE(compiler().find(files / "k.cu", other).has_value());
  }
}

TEST_CASE_FIXTURE(CachedProject, "a lookup never compiles, and a failure is never stored") {
  write_kernel("");
  CHECK_FALSE(compiler().find(files / "k.cu").has_value());
  check_error(ErrorCode::compile_failed, {"VALUE"}, [&] { (void)build(); });
  CHECK_FALSE(compiler().find(files / "k.cu").has_value());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache.path())) {
    CHECK_FALSE((entry.is_regular_file() && entry.file_size() > 64));
  }
}

TEST_CASE_FIXTURE(CachedProject, "PTX is assembled once, and keeps what its text tells") {
  const Image first = compiler().compile(project_file("ptx/vadd.ptx"));
  const Image again = compiler().compile(project_file("ptx/vadd.ptx"));
  CHECK(first.origin().cache == miss);
  CHECK(again.origin().cache == hit);
  CHECK(again.format() == ImageFormat::cubin);
  CHECK(again.kernel("vadd").params == Image::file(project_file("ptx/vadd.ptx")).kernel("vadd").params);
  CHECK(Compiler({.toolkit = "/no/toolkit"}).compile(project_file("ptx/vadd.ptx")).format() == ImageFormat::ptx);
}

TEST_CASE_FIXTURE(CachedProject, "threads that want one kernel compile it once") {
  write_kernel("#define VALUE 1");
  const Compiler shared = compiler();
  std::atomic<int> misses = 0;
  {
    std::vector<std::jthread> threads(8);
    for (auto& thread : threads) {
      thread = std::jthread([&] { misses += shared.compile(files / "k.cu").origin().cache == miss ? 1 : 0; });
    }
  }
  CHECK(misses == 1);
}

TEST_CASE_FIXTURE(CachedProject, "changing one linked source compiles no other") {
  files.write("k.cu", "__device__ int f(); extern \"C\" __global__ void k(int* out) { *out = f(); }");
  options.link = {files.write("f.cu", "__device__ int f() { return 1; }")};
  const auto compiles = [&] { return std::ranges::count(build().costs().phases(), Phase::compile, &Cost::phase); };
  CHECK(compiles() == 2);
  CHECK(compiles() == 0);
  files.write("f.cu", "__device__ int f() { return 2; }");
  CHECK(compiles() == 1);
  CHECK(build().kernel("k").signature() == "k(int* out)");
}

}  // namespace cukload::test
