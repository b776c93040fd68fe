// A hit equals a compile, whatever becomes of the toolkit's and the system's headers.

#include "harness/stored_values.hpp"
#include "harness/toolkit.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

#include <fstream>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

/// A toolkit whose folder of headers can be written to.
struct Installed {
  Scratch root;
  Scratch cache;
  CompileOptions options{.targets = {"compute_90"}};

  Installed() {
    const detail::Toolkit real = detail::find_toolkit({});
    fs::create_directory_symlink(real.nvrtc.parent_path(), root / "lib64");
    fs::create_directory(root / "include");
    for (const fs::directory_entry& entry : fs::directory_iterator(real.include_dirs.front()))
      fs::create_symlink(entry.path(), root / "include" / entry.path().filename());
  }

  /// Writes in place, and leaves the file's time as it was.
  void edit(std::string_view relative, std::string_view content) const {
    const fs::file_time_type time = fs::last_write_time(root / relative);
    std::ofstream(root / relative) << content;
    fs::last_write_time(root / relative, time);
  }

  /// A new process gets the value from a compile, and the next from the cache.
  void expect(std::string_view before, int value) const {
    const Source source = text(fmt::format("{}\n__global__ void k(int* out) {{ *out = VALUE; }}", before));
    for (const CacheUse use : {CacheUse::miss, CacheUse::hit}) {
      const Image image = Compiler({.toolkit = root.path(), .cache_dir = cache.path()}).compile(source, options);
      CHECK_EQ(stored_by(image), fmt::format("k: {}", value));
      CHECK_EQ(to_string(image.origin().cache), to_string(use));
    }
  }
};

std::string with_fallback(std::string_view header) {
  return fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#else\n#define VALUE 1\n#endif", header);
}

TEST_CASE_FIXTURE(Installed,
                  "a third party's header in the toolkit is seen when it is installed, and when it is edited") {
  expect(with_fallback("acme/value.h"), 1);
  root.write("include/acme/value.h", "#define VALUE 2");
  expect(with_fallback("acme/value.h"), 2);
  edit("include/acme/value.h", "#define VALUE 3");
  expect(with_fallback("acme/value.h"), 3);
}

TEST_CASE_FIXTURE(Installed, "so is a header of the toolkit's own that only another includes") {
  constexpr std::string_view include = "#include <cuda_fp2.h>";
  root.write("include/cuda_fp2.h", with_fallback("cuda_inner.h"));
  SUBCASE("with nvcc's meaning") {}
  SUBCASE("as written") { options.dialect = Dialect::nvrtc; }
  expect(include, 1);
  root.write("include/cuda_inner.h", "#define VALUE 2");
  expect(include, 2);
  edit("include/cuda_inner.h", "#define VALUE 3");
  expect(include, 3);
}

TEST_CASE_FIXTURE(Installed, "so is a header that only nvcc reads, and one that comes to hide it") {
  options.compiler = CompilerChoice::nvcc;
  options.flags = {"-isystem", root / "first", "-isystem", root / "second"};
  root.write("second/mpi.h", with_fallback("mpi/value.h"));
  expect("#include <mpi.h>", 1);
  root.write("second/mpi/value.h", "#define VALUE 2");
  expect("#include <mpi.h>", 2);
  edit("second/mpi/value.h", "#define VALUE 3");
  expect("#include <mpi.h>", 3);
  root.write("first/mpi/value.h", "#define VALUE 4");
  expect("#include <mpi.h>", 4);
}

TEST_CASE_FIXTURE(Installed, "so is a header that only lent its macro to a conditional") {
  constexpr std::string_view code =
      "#include <mpi.h>\n#if MPI_VERSION > 3\n#define VALUE 2\n#else\n#define VALUE 1\n#endif";
  options.flags = {"-isystem", root / "system"};
  root.write("system/mpi.h", "#define MPI_VERSION 3");
  expect(code, 1);
  edit("system/mpi.h", "#define MPI_VERSION 4");
  expect(code, 2);
}

TEST_CASE_FIXTURE(Installed, "a precompiled header is not used once a header in it has changed") {
  if (skip_before_nvrtc(12080)) return;
  const Compiler compiler({.toolkit = root.path(), .cache_dir = cache.path()});
  const auto compiled = [&](int edition) {
    const std::string kernel = fmt::format("__global__ void k(int* out) {{ *out = VALUE + {}; }}", edition);
    return stored_by(compiler.compile(text("#include <cuda/std/tuple>\n#include <cuda_fp2.h>\n" + kernel), options));
  };
  root.write("include/cuda_fp2.h", "#define VALUE 10");
  for (int edition = 0; edition < 3; ++edition) CHECK_EQ(compiled(edition), fmt::format("k: 1{}", edition));
  edit("include/cuda_fp2.h", "#define VALUE 20");
  CHECK_EQ(compiled(3), "k: 23");
}

TEST_CASE_FIXTURE(Installed, "a header that is copied, as into a container, is still the same") {
  root.write("include/cuda_fp2.h", "#define VALUE 1");
  expect("#include <cuda_fp2.h>", 1);
  fs::rename(root.write("copy", "#define VALUE 1"), root / "include/cuda_fp2.h");
  const Source source = text("#include <cuda_fp2.h>\n__global__ void k(int* out) { *out = VALUE; }");
  CHECK(Compiler({.toolkit = root.path(), .cache_dir = cache.path()}).find(source, options).has_value());
}

}  // namespace
}  // namespace cukload::test
