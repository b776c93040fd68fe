// Sources as applications hold them: headers in memory, forced includes, and libraries of their own.

#include <cukload/detail/embedded.hpp>
#include <cukload/listing.hpp>

#include "compile/inputs/embedded.hpp"
#include "compile/project.hpp"
#include "harness/toolkit.hpp"
#include "source/embedded_library.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace cukload::test {
namespace {

constexpr std::array both_compilers{CompilerChoice::nvrtc, CompilerChoice::nvcc};

int value_in(const Image& image) { return image.kernel("k").max_threads; }

TEST_CASE_FIXTURE(CachedProject, "headers in memory include each other, and come before files, on every route") {
  files.write("op.h", "#define OP 1000\n");
  files.write("disk.h", "#include <ops/base.h>\n#define DISK 4\n");
  write_kernel("#include \"op.h\"\n#include \"disk.h\"\n#define VALUE (OP + DISK + FORCED)");
  options = {.headers = {{"op.h", "#define OP 500\n"},
                         {"op.h", "\xEF\xBB\xBF#include \"ops/add.h\"\r\n#define OP (add + base)\r\n"},
                         {"ops/add.h", "#include \"base.h\"\nconstexpr int add = 1;"},
                         {"ops/base.h", "#pragma once\nconstexpr int base = 2;"},
                         {"forced.h", "#define FORCED 8"}},
             .pre_includes = {"forced.h"}};
  for (const CompilerChoice choice : both_compilers) {
    options.compiler = choice;
    expect(15, CacheUse::miss);
    expect(15, CacheUse::hit);
  }
  CHECK_EQ(build().origin().files.size(), 2);

  options.compiler = CompilerChoice::nvrtc;
  options.headers.push_back({"unused.h", "#error"});
  expect(15, CacheUse::hit);
  options.headers.push_back({"ops/base.h", "#pragma once\nconstexpr int base = 18;"});
  check_contains(expect(31, CacheUse::miss), {"ops/base.h"});
  options.dialect = Dialect::nvrtc;
  CHECK_EQ(value_in(compiler().compile_async(files / "k.cu", options).get()), 31);
}

TEST_CASE_FIXTURE(CachedProject, "headers in memory are found when the compiler reads the other headers itself") {
  files.write("a/chain.h", "#include_next <chain.h>\n");
  files.write("b/chain.h", "#include \"op.h\"\n");
  write_kernel("#include <chain.h>\n#include \"more.h\"\n#define VALUE (OP + MORE + FORCED)");
  options = {.include_dirs = {files / "a", files / "b"},
             .headers = {{"op.h", "#define OP 1"}, {"more.h", "#define MORE 2"}, {"forced.h", "#define FORCED 4"}},
             .pre_includes = {"forced.h"}};
  for (const CompilerChoice choice : both_compilers) {
    options.compiler = choice;
    expect(7, CacheUse::off);
  }
}

TEST_CASE_FIXTURE(CachedProject, "an error in a header in memory names it") {
  write_kernel("#include \"op.h\"");
  options.headers = {{"op.h", "\n#error no operator\n"}};
  check_error(ErrorCode::compile_failed, {"op.h:2", "no operator"}, [&] { (void)build(); });
  options.headers = {{"", ""}};
  check_error(ErrorCode::bad_option, {"needs a name"}, [&] { (void)build(); });
}

TEST_CASE_FIXTURE(CachedProject, "an embedded source takes headers and forced includes at run time") {
  files.write("op.h", "#define OP 1\n");
  write_kernel("#include \"op.h\"\n#define VALUE (OP + FORCED)");
  const Source source =
      detail::embedded_source(detail::pack_source(detail::scan_includes(Source::file(files / "k.cu"), {}), {}));
  options = {.headers = {{"forced.h", "#define FORCED 8"}}, .pre_includes = {"forced.h"}};
  CHECK_EQ(value_in(compiler().compile(source, options)), 9);
  options.headers.push_back({"op.h", "#define OP 2"});
  CHECK_EQ(value_in(compiler().compile(source, options)), 10);
}

struct OwnLibrary : CachedProject {
  OwnLibrary() {
    files.write("library/cub/version.cuh",
                "#include \"detail/own.cuh\"\n#include <cuda_fp16.h>\n__device__ inline void f() { int unused; }\n");
    set_version(7);
    write_kernel("#include <cub/version.cuh>\n#define VALUE OWN_VERSION");
  }

  void set_version(int version) const {
    files.write("library/cub/detail/own.cuh", "#define OWN_VERSION " + std::to_string(version) + '\n');
  }

  [[nodiscard]] Image with_library(CompilerChoice choice) const {
    return Compiler({.cache_dir = cache.path(), .system_include_dirs = {files / "library"}})
        .compile(files / "k.cu", {.compiler = choice});
  }
};

TEST_CASE_FIXTURE(OwnLibrary,
                  "a system include folder replaces the toolkit's library, is cached, and gives no warning") {
  for (const CompilerChoice choice : both_compilers) {
    set_version(7);
    const Image first = with_library(choice);
    CHECK_EQ(value_in(first), 7);
    CHECK(first.warnings().empty());
    CHECK(with_library(choice).origin().cache == CacheUse::hit);
    set_version(8);
    CHECK_EQ(value_in(with_library(choice)), 8);
  }
  check_error(ErrorCode::compile_failed, {"OWN_VERSION"}, [&] { (void)build(); });
  check_error(ErrorCode::bad_option, {"absent"}, [&] { (void)Compiler({.system_include_dirs = {files / "absent"}}); });
}

TEST_CASE_FIXTURE(CachedProject, "an own header whose name only looks like the toolkit's is read like any other") {
  files.write("library/cuda_utils.h",
              "#define NAMED(x) <cub/x.cuh>\n#include NAMED(tile)\n"
              "constexpr int pick(int) { return TILE; }\n");
  write_kernel("#include <cuda_utils.h>\nconstexpr int pick(long) { return 1; }\n#define VALUE pick(1)");
  for (const int tile : {64, 96}) {
    files.write("library/cub/tile.cuh", "#define TILE " + std::to_string(tile) + '\n');
    const Compiler own({.cache_dir = files / "cache", .system_include_dirs = {files / "library"}});
    CHECK_EQ(value_in(own.compile(files / "k.cu")), tile);
    CHECK_EQ(value_in(compiler().compile(files / "k.cu", {.flags = {"-isystem", files / "library"}})), tile);
  }
}

TEST_CASE_FIXTURE(CachedProject, "a system include folder that hides a system header sends the source to nvcc") {
  files.write("library/math.h", "#include_next <math.h>\n#define HIDDEN 64\n");
  write_kernel("#include <math.h>\n#ifdef HIDDEN\n#define VALUE HIDDEN\n#else\n#define VALUE 32\n#endif");
  const Compiler own({.cache = false, .system_include_dirs = {files / "library"}});
  CHECK_EQ(value_in(own.compile(files / "k.cu", {.compiler = CompilerChoice::automatic})), 64);
}

TEST_CASE_FIXTURE(OwnLibrary, "a system include folder's headers are embedded with the source") {
  std::vector<std::filesystem::path> paths;
  const std::array folders{files / "library"};
  const detail::SourceTree tree = detail::scan_includes(Source::file(files / "k.cu"), {});
  const Source source =
      detail::embedded_source(detail::pack_source(tree, {}, detail::reached_library_headers(tree, folders, 1, paths)));
  CHECK_EQ(paths.size(), 2);
  std::filesystem::remove_all(files / "library");
  for (const CompilerChoice choice : both_compilers) {
    const Image image = compiler().compile(source, {.compiler = choice});
    CHECK_EQ(value_in(image), 7);
    CHECK(image.warnings().empty());
  }
}

TEST_CASE_FIXTURE(CachedProject, "with the toolkit's headers embedded, a source compiles where there is only NVRTC") {
  if (skip_without_cub()) return;
  files.write("k.cu", R"(#include <cub/block/block_reduce.cuh>
#include <cuda_fp16.h>
__global__ void k(__half* x) { *x = cub::BlockReduce<float, 32>().Sum(float(x[threadIdx.x])); }
)");
  std::vector<std::filesystem::path> paths;
  const auto& folders = toolkit().include_dirs;
  const detail::SourceTree tree = detail::scan_includes(Source::file(files / "k.cu"), {});
  const Source source = detail::embedded_source(
      detail::pack_source(tree, {}, detail::reached_library_headers(tree, folders, folders.size(), paths)));

  std::filesystem::create_directory(files / "bare");
  std::filesystem::create_directory_symlink(toolkit().nvrtc.parent_path(), files / "bare/lib");
  const Compiler bare({.toolkit = files / "bare", .cache_dir = cache.path()});
  // The headers' paths decide the order of a cubin's symbols, so the kernel's code is what can be compared.
  const auto code_by = [](const Compiler& by, const Source& text) {
    std::string code;
    for (const PtxLine& line : ptx_listing(by.compile(text, {.targets = {"compute_90"}}), "k")) code += line.text;
    return code;
  };
  CHECK_EQ(bare.compile(source).kernels().size(), compiler().compile(files / "k.cu").kernels().size());
  CHECK_EQ(code_by(bare, source), code_by(compiler(), Source::text(source.name(), source.code())));
  check_error(ErrorCode::compile_failed, {"block_reduce.cuh"}, [&] { (void)bare.compile(files / "k.cu"); });
}

TEST_CASE("an instance in a cubin is found through an alias of its type") {
  const Source source = Source::text("k.cu", "using Count = int;\ntemplate <class T> __global__ void k(T* x) {}");
  for (const CompilerChoice choice : both_compilers)
    CHECK_EQ(compile(source, {.instantiate = {"k<Count>"}, .compiler = choice}).kernel("k<Count>").name, "k<int>");
}

TEST_CASE("a variable template is instantiated, and found by the name that was asked for") {
  const Source source =
      Source::text("k.cu", "template <class T, int N> __device__ T table[N];\n__global__ void k() {}");
  for (const CompilerChoice choice : both_compilers) {
    const Image image = compile(source, {.instantiate = {"table<float, 1 + 2>"}, .compiler = choice});
    CHECK_EQ(image.global("table<float, 1 + 2>").size, 12);
    CHECK(image.global("table<float,3>").type.scalar == Scalar::f32);
  }
}

}  // namespace

}  // namespace cukload::test
