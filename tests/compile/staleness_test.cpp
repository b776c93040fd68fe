// Every way in which a header can change must change the result.

#include "compile/build.hpp"
#include "compile/project.hpp"
#include "support/access.hpp"

namespace cukload::test {

namespace fs = std::filesystem;
using enum CacheUse;

TEST_CASE_FIXTURE(CachedProject,
                  "an edit with the same size and time is seen, and so is a new header that shadows one") {
  write_kernel("#include \"outer.h\"\n#define VALUE (level + offset)");
  files.write("outer.h", "#pragma once\n#define LEVEL_FILE \"level.h\"\n#include LEVEL_FILE\n#include <offset.h>");
  const auto written = fs::last_write_time(files.write("level.h", "constexpr int level = 1;"));
  files.write("second/offset.h", "constexpr int offset = 10;");
  options.include_dirs = {files / "first", files / "second"};
  expect(11, miss);
  expect(11, hit);

  fs::last_write_time(files.write("level.h", "constexpr int level = 2;"), written);
  check_contains(expect(12, miss), {"level.h"});
  files.write("first/offset.h", "constexpr int offset = 20;");
  check_contains(expect(22, miss), {"offset.h"});
  fs::remove(files / "first/offset.h");
  expect(12, hit);
  CHECK(build().origin().files.size() == 4);
}

TEST_CASE_FIXTURE(CachedProject, "a header that __has_include looks for counts, there or not") {
  write_kernel(
      "#define MAYBE <b.h>\n#if __has_include(\"a.h\")\n#define VALUE 1\n#elif __has_include(MAYBE)\n"
      "#define VALUE 2\n#else\n#define VALUE 3\n#endif");
  options.include_dirs = {files / "inc"};
  expect(3, miss);
  files.write("inc/b.h", "");
  expect(2, miss);
  files.write("a.h", "");
  expect(1, miss);
  expect(1, hit);
}

TEST_CASE_FIXTURE(CachedProject, "macros may paste a header's name together, choose among several, or come from -D") {
  write_kernel(
      "#define Q(x) #x\n#define NAME(n) Q(v##n.h)\n#define PICK(n) NAME(n)\n#ifdef OTHER\n#define N 2\n#else\n"
      "#define N 1\n#endif\n#include PICK(N)\n#ifdef EXTRA\n#include EXTRA\n#endif");
  files.write("v1.h", "#define VALUE 1");
  files.write("v2.h", "#define VALUE 2");
  expect(1, miss);
  files.write("v1.h", "#define VALUE 3");
  expect(3, miss);
  files.write("x.h", "#undef VALUE\n#define VALUE 4");
  options.defines = {"OTHER", "EXTRA=\"x.h\""};
  expect(4, miss);
  files.write("x.h", "");
  expect(2, miss);
  expect(2, hit);
}

TEST_CASE_FIXTURE(CachedProject,
                  "headers of one name in two folders stay apart, and one header by two paths stays one") {
  write_kernel("#include \"a/use.h\"\n#include \"b/use.h\"\n#include \"b/../a/own.h\"\n#define VALUE (a + b)");
  files.write("a/use.h", "#include \"own.h\"");
  files.write("b/use.h", "#include \"own.h\"");
  files.write("a/own.h", "\xEF\xBB\xBF#pragma once\r\nconstexpr int a = 1;");
  files.write("b/own.h", "#pragma once\nconstexpr int b = 20;");
  expect(21, miss);
}

TEST_CASE_FIXTURE(CachedProject,
                  "a linked header includes from the link's folder, and an absent ./ name stays absent") {
  write_kernel("#include \"x.h\"\n#include \"a/x.h\"\n#include \"b/x.h\"\n#define VALUE (a + b)");
  files.write("a/x.h", "#include \"cfg.h\"\n#if __has_include(\"./top.h\")\n#error found\n#endif");
  files.write("top.h", "");
  files.write("a/cfg.h", "#include \"../top.h\"\nconstexpr int a = 1;");
  files.write("b/cfg.h", "constexpr int b = 20;");
  files.write("x.h", "#include \"top.h\"");
  fs::create_symlink("../a/x.h", files / "b/x.h");
  expect(21, miss);
}

TEST_CASE_FIXTURE(CachedProject, "the toolkit's headers find their own neighbours") {
  write_kernel("#include \"mma.h\"\n#include <cooperative_groups.h>\n#define VALUE 1");
  expect(1, miss);
}

TEST_CASE_FIXTURE(CachedProject, "a queued compile has the files as they were when it was queued") {
  const Compiler own = compiler();
  std::vector<PendingImage> pending;
  for (const char* value : {"#define VALUE 1", "#define VALUE 2", "#define VALUE 3"}) {
    write_kernel(value);
    pending.push_back(own.compile_async(files / "k.cu"));
  }
  for (std::size_t i = 0; i < pending.size(); ++i) CHECK(pending[i].get().kernel("k").max_threads == i + 1);
}

TEST_CASE_FIXTURE(CachedProject, "a header edited during the compile doesn't reach the entry") {
  write_kernel("#include \"v.h\"");
  files.write("v.h", "#define VALUE 1");
  const Compiler own = compiler();
  const detail::Stop stop;
  detail::CompilerState& state = *detail::Access::state(own);
  detail::Build started(state, read_units(files / "k.cu", options, state), options, detail::Dispatcher::Place::here,
                        stop);
  files.write("v.h", "#define VALUE 2");
  CHECK(started.image().kernel("k").max_threads == 1);
  expect(2, miss);
  files.write("v.h", "#define VALUE 1");
  expect(1, hit);
}

TEST_CASE_FIXTURE(CachedProject, "a header that a flag names is tracked as any other") {
  write_kernel("");
  options.flags = {"-I", files / "first", "--pre-include=v.h"};
  for (const int value : {5, 6}) {
    files.write("first/v.h", "#define VALUE " + std::to_string(value));
    expect(value, miss);
    expect(value, hit);
  }
  CHECK(build().origin().files == std::vector{files / "k.cu", files / "first/v.h"});
}

TEST_CASE_FIXTURE(CachedProject, "NVRTC's own precompiled headers can't bring an old header back") {
  write_kernel("#include <v.h>");
  options.include_dirs = {files.path()};
  options.flags = {"--pch", "--pch-dir=" + cache.path().string()};
  for (const int value : {5, 6}) {
    files.write("v.h", "#define VALUE " + std::to_string(value));
    expect(value, miss);
    expect(value, hit);
  }
}

TEST_CASE_FIXTURE(CachedProject, "a test for a header is tracked through a macro that wraps it") {
  options.compiler = CompilerChoice::automatic;
  write_kernel("#define HAS(x) __has_include(x)\n#if HAS(\"v.h\")\n#define VALUE 6\n#else\n#define VALUE 5\n#endif");
  expect(5, miss);
  files.write("v.h", "");
  expect(6, miss);
}

TEST_CASE_FIXTURE(CachedProject, "what the scanner can't follow is compiled every time, and says why") {
  options.include_dirs = {files / "first", files / "second"};
  files.write("second/v.h", "#define VALUE 5");
  SUBCASE("#include_next") {
    write_kernel("#include <v.h>");
    files.write("first/v.h", "#include_next <v.h>");
    check_contains(expect(5, off), {"#include_next"});
  }
  SUBCASE("a replaced toolkit header") {
    write_kernel("#include <cuda_fp16.h>");
    files.write("first/cuda_fp16.h", "#include <v.h>");
    check_contains(expect(5, off), {"cuda_fp16.h"});
  }
  SUBCASE("__has_include by another name") {
    write_kernel("#define HAS __has_include\n#if HAS(<v.h>)\n#define VALUE 6\n#endif");
    check_contains(expect(6, off), {"__has_include"});
  }
  SUBCASE("a name made of the compiler's macros") {
    write_kernel("#define Q(x) #x\n#define S(x) Q(x)\n#include S(sm/__CUDA_ARCH__/v.h)");
    files.write("sm/900/v.h", "#define VALUE 7");
    check_error(ErrorCode::compile_failed, {"k.cu:3: error: which header"}, [&] { static_cast<void>(build()); });
    options.dialect = Dialect::nvrtc;
    check_contains(expect(7, off), {"k.cu:3"});
  }
  SUBCASE("the time") {
    write_kernel("#define VALUE sizeof(__TIME__)");
    check_contains(expect(9, off), {"time"});
  }
}

}  // namespace cukload::test
