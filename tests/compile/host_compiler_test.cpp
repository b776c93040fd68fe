// What nvcc's host compiler adds to device code: the headers that it finds first, and the macros of its options.

#include "compile/project.hpp"
#include "harness/stored_values.hpp"

namespace cukload::test {
namespace {

Source testing_for(std::string_view macro) {
  return text("__global__ void k(int* out) {\n#ifdef " + std::string(macro) +
              "\n*out = 77;\n#else\n*out = 8;\n#endif\n}");
}

/// nvcc stores 77, and NVRTC must be refused.
void check_needs_nvcc(const Source& source, CompileOptions options, std::string_view cause) {
  check_error(ErrorCode::compile_failed, {"may differ from nvcc's", cause}, [&] { (void)ptx_of(source, options); });
  options.compiler = CompilerChoice::automatic;
  CHECK_EQ(stored_by(ptx_of(source, options)), "k: 77");
}

TEST_CASE("a header that hides the system's gives the value that it gives under nvcc") {
  const Scratch folder;
  folder.write("a/limits.h", "#include_next <limits.h>\n#undef CHAR_BIT\n#define CHAR_BIT 77\n");
  folder.write("b/stdint.h", "#include_next <stdint.h>\n#undef INT8_MAX\n#define INT8_MAX 77\n");
  folder.write("c/sys/cdefs.h", "#include_next <sys/cdefs.h>\n#define FROM_CDEFS\n");
  const Source implicit = text("__global__ void k(int* out) { *out = CHAR_BIT; }");
  const Source indirect = text("#include <cstdint>\n__global__ void k(int* out) { *out = INT8_MAX; }");

  check_needs_nvcc(implicit, {.include_dirs = {folder / "a"}}, "a/limits.h");
  check_needs_nvcc(implicit, {.flags = {"-isystem", folder / "a"}}, "a/limits.h");
  check_needs_nvcc(indirect, {.include_dirs = {folder / "b"}}, "b/stdint.h");
  check_needs_nvcc(testing_for("FROM_CDEFS"), {.include_dirs = {folder / "c"}}, "sys/cdefs.h");
}

TEST_CASE("a header with a system header's name is harmless if nvcc wouldn't read it in that header's place") {
  const Scratch folder;
  folder.write("error.h", "#define VALUE 5\n");
  folder.write("stdint.h", "typedef int int32_t;\n");
  folder.write("sys/own.h", "");
  const Source source =
      text("#include <error.h>\n#include <stdint.h>\n__global__ void k(int32_t* out) { *out = VALUE; }");
  CHECK_EQ(stored_by(ptx_of(source, {.include_dirs = {folder.path()}})), "k: 5");
}

TEST_CASE_FIXTURE(CachedProject, "a new header that hides the system's is a miss") {
  write_kernel("#define VALUE CHAR_BIT");
  options = {.include_dirs = {files / "include"}, .compiler = CompilerChoice::automatic};
  expect(8, CacheUse::miss);
  files.write("include/limits.h", "#include_next <limits.h>\n#undef CHAR_BIT\n#define CHAR_BIT 77\n");
  expect(77, CacheUse::miss);
}

TEST_CASE("a host option defines its macros for device code, as it does under nvcc") {
  check_needs_nvcc(testing_for("_OPENMP"), {.flags = {"-Xcompiler", "-fPIC,-fopenmp"}}, "-fopenmp may change _OPENMP");
  check_needs_nvcc(testing_for("__OPTIMIZE__"), {.flags = {"-O3"}}, "-O3");
  check_needs_nvcc(text("__global__ void k(int* out) { *out = 76 + __FINITE_MATH_ONLY__; }"),
                   {.flags = {"-Xcompiler=-ffast-math"}}, "-ffast-math");
#ifdef __x86_64__
  check_needs_nvcc(testing_for("__AVX2__"), {.flags = {"-Xcompiler=-mavx2"}}, "-mavx2");
#endif
  const Source per_thread = testing_for("CUDA_API_PER_THREAD_DEFAULT_STREAM");
  CHECK_EQ(stored_by(ptx_of(per_thread, {.flags = {"--default-stream=per-thread"}})), "k: 77");
}

TEST_CASE("a host option that device code can't notice is ignored") {
  const std::vector<std::string> flags{"-O3", "-ccbin=clang++", "-Xcompiler=-fopenmp,-march=another-machine"};
  for (const CompilerChoice compiler : {CompilerChoice::nvrtc, CompilerChoice::nvcc})
    CHECK_EQ(stored_by(ptx_of(testing_for("__CUDA_ARCH__"), {.flags = flags, .compiler = compiler})), "k: 77");
}

TEST_CASE("device code that asks for its host compiler is refused if -ccbin names another") {
  check_error(ErrorCode::bad_option, {"__clang__", "NVCC_CCBIN"}, [] {
    (void)ptx_of(testing_for("__clang__"), {.flags = {"-ccbin=clang++"}, .compiler = CompilerChoice::automatic});
  });
}

}  // namespace
}  // namespace cukload::test
