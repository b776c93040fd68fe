// No output loses a file, and none holds text that couldn't have been compiled.

#include "harness/check.hpp"
#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "job/values/files/npy.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

struct Files : Project {
  static constexpr std::string_view kernel = "#include \"table.def\"\n__global__ void k(float* x) { *x = 1; }\n";

  Files() {
    write("k.cu", kernel);
    write("table.def", "");  // So only its being an input protects it.
    write("private.txt", "a secret\n");
  }

  [[nodiscard]] Outcome run(const Words& words) const { return cukload(words, {"CUDA_VISIBLE_DEVICES=-1"}); }

  [[nodiscard]] Outcome shell(const std::string& line) const {
    return run_program(command({"sh", "-c", line, built_file("bin/cukload")}, {"CUDA_VISIBLE_DEVICES=-1"}));
  }

  /// Each way to write a file, less that file's name.
  static std::vector<Words> writers() {
    return {{"inspect", "k.cu", "--html"},
            {"run", "k.cu", "--trace"},
            {"bench", "k.cu", "--save-result"},
            {"profile", "k.cu", "--report"},
            {"compile", "k.cu", "-o", "k.cubin", "--depfile"},
            {"compile", "k.cu", "--format", "ptx", "-o"}};
  }

  void check_kept(const Words& words, const std::string& file, std::string_view why) const {
    const std::string before = read(file);
    run(words).expect(2, {why});
    CHECK_EQ(read(file), before);
  }
};

TEST_CASE_FIXTURE(Files, "no output replaces an input, or anything that is named like source") {
  std::filesystem::create_symlink("other.Cxx", *this / "link");
  std::filesystem::create_hard_link(*this / "table.def", *this / "twin");
  for (const char* name : {"other.Cxx", "OTHER.CU", "other.hxx"}) write(name, "mine");
  for (const Words& writer : writers()) {
    for (const char* name : {"OTHER.CU", "other.hxx", "link"})
      check_kept(joined(writer, {name}), name, "named like source");
    for (const char* name : {"table.def", "twin"}) check_kept(joined(writer, {name}), name, "an input");
  }
}

TEST_CASE_FIXTURE(Files, "data, flags and a reference's headers are inputs too") {
  write("x.npy", npy_file("<f4", 1, std::string(4, '\0')));
  write("flags", "-DA=1");
  write("broken.cu", "not C++");
  check_kept({"run", "k.cu", "x=x.npy", "--save", "x=x.npy"}, "x.npy", "an input");
  check_kept({"run", "k.cu", "-optf", "flags", "--trace", "flags"}, "flags", "an input");
  check_kept({"inspect", "k.cu", "--html", "x.npy"}, "x.npy", "another kind");
  run({"run", "broken.cu", "--against", "k.cu:k", "--trace", "table.def"}).expect(2, {"an input"});
  CHECK_EQ(read("table.def"), "");
  run({"bench", "k.cu", "--trace", "same.json", "--save-result", "./same.json"}).expect(2, {"its own file"});
}

TEST_CASE_FIXTURE(Files, "a file with an unusual name is replaced only if it holds such an output") {
  write("Makefile", "all: k.cubin\n\ttrue\n");
  std::filesystem::copy_file("/bin/true", *this / "app");
  for (const Words& writer : writers()) {
    for (const char* name : {"Makefile", "app", "private.txt"})
      check_kept(joined(writer, {name}), name, "another kind");
  }
  for (const Words& writer : {Words{"inspect", "k.cu", "--html"},
                              {"run", "k.cu", "--dry-run", "--trace"},
                              {"compile", "k.cu", "-o", "k.cubin", "--depfile"},
                              {"compile", "k.cu", "--format", "cubin", "-o"},
                              {"compile", "k.cu", "--format", "embedded-source", "-o"},
                              {"compile", "k.cu", "--format", "ptx", "-o"}}) {
    write("out", "");
    for (int round = 0; round < 2; ++round) run(joined(writer, {"out"})).expect(0);
  }
}

TEST_CASE_FIXTURE(Files, "a stream is written to as it is") {
  for (const std::string words :
       {"compile k.cu --format ptx -o /dev/stdout", "compile k.cu -o k.cubin --depfile /dev/fd/1",
        "inspect k.cu --html /dev/stdout", "run k.cu --dry-run --trace /proc/self/fd/1"}) {
    write("log", "earlier\n");
    shell("\"$0\" " + words + " >> log").expect(0);
    CHECK(read("log").starts_with("earlier\n"));
    CHECK_GT(read("log").size(), 30);
  }
  shell(R"("$0" compile k.cu --format ptx -o /dev/stdout > piped && "$0" compile k.cu -o K.PTX)").expect(0);
  CHECK_EQ(read("piped"), read("K.PTX"));
  shell("\"$0\" compile k.cu --format ptx -o /dev/stdout >> k.cu").expect(2, {"an input"});
}

TEST_CASE_FIXTURE(Files, "text that can't be compiled is not handed on") {
  write("later.h", "// may be wanted\n");
  write("config.h", "#pragma once\n#define LEVEL 1\n");
  for (const char* start :
       {"#if 0\n#include \"private.txt\"\n#endif\n", "#if 1\n#elif A\n#include \"private.txt\"\n#endif\n",
        "#if 0 && defined A\n#define H \"private.txt\"\n#else\n#define H \"later.h\"\n#endif\n#include H\n",
        "#define PRIVATE 0\n#if PRIVATE\n#include \"private.txt\"\n#endif\n",
        "#include \"config.h\"\n#if LEVEL > 2 || !defined(LEVEL)\n#include \"private.txt\"\n#endif\n",
        "#undef X\n#ifdef X\n#include \"private.txt\"\n#endif\n",
        "#ifndef __CUDACC__\n#include \"private.txt\"\n#endif\n", "#if __has_include(\"private.txt\")\n#endif\n"}) {
    INFO(std::string_view(start));
    write("k.cu", start + std::string("#ifdef LATER\n#include \"later.h\"\n#endif\n#line 1 \"private.txt\"\n__global__ "
                                      "void k(int* x) { *x = 1; }"));
    run({"compile", "k.cu", "--format", "embedded-source", "-o", "k.inc"}).expect(0);
    check_contains(read("k.inc"), {"may be wanted"});
    const Outcome shown = run({"inspect", "k.cu", "--html", "k.html", "--ptx"});
    shown.expect(0);
    const std::string all = read("k.inc") + read("k.html") + shown.out + run({"inspect", "k.cu", "--show-source"}).out;
    CHECK_FALSE(detail::contains(all, "a secret"));
  }
}

TEST_CASE_FIXTURE(Files, "text that some macros would reach is embedded") {
  write("later.h", "// may be wanted\n");
  write("guarded.h", "#ifndef GUARD\n#define GUARD\n#define ON 0\n#endif\n");
  for (const std::string start : {"#ifndef ON\n#define ON 0\n#endif\n#if ON\n", "#include \"guarded.h\"\n#if ON\n",
                                  "#define ON 0\n#ifdef A\n#undef ON\n#define ON 1\n#endif\n#if ON\n",
                                  "#define ON OTHER\n#if ON\n", "#ifndef ON\n#define ON\n"}) {
    INFO(start);
    write("k.cu", start + "#include \"later.h\"\n#endif\n");
    run({"compile", "k.cu", "--format", "embedded-source", "-o", "k.inc"}).expect(0);
    check_contains(read("k.inc"), {"may be wanted"});
  }
}

TEST_CASE_FIXTURE(Files, "line information shows only source, and a diagnostic quotes no other file") {
  const std::string secret = (*this / "private.txt").string();
  write("k.cu", "#line 1 \"" + secret +
                    "\"\n#warning here\n#line 1\n__global__ void k(int* x) { *x = 1; }\n"
                    "#line 1 \"shown.cu\"\n__global__ void other(int* x) { *x = 2; }\nint main() {}");
  write("shown.cu", "some source\n");
  const Outcome compiled = run({"compile", "k.cu", "-lineinfo", "-o", "k.ptx"});
  const Outcome listed = run({"inspect", "k.ptx", "--ptx"});
  listed.expect(0, {"some source"});
  CHECK_FALSE(detail::contains(compiled.err + listed.out, "a secret"));
}

TEST_CASE_FIXTURE(Files, "an input is kept wherever its name stands") {
  write("flags.html", "-DA=1\n");
  check_kept({"inspect", "k.cu", "--diff", "-optf flags.html", "--html", "flags.html"}, "flags.html", "flags.html");
  write("x.npy", job::npy_bytes(job::Array::zeros(Scalar::f32, {1})));
  check_kept({"run", "k.cu", "x=zeros:1", "--against", "k x=x.npy", "--save", "x=x.npy", "--dry-run"}, "x.npy",
             "x.npy");
}

TEST_CASE_FIXTURE(Files, "the data file of a global in a comment lies beside the source") {
  write("sub/g.cu",
        "// cukload: --set table=table.npy\n__device__ float table[2];\n__global__ void g(float* x) { *x = table[1]; "
        "}\n");
  write("sub/table.npy", job::npy_bytes(job::Array::zeros(Scalar::f32, {2})));
  const Outcome shown = run({"run", "sub/g.cu", "--show-command"});
  shown.expect(0);
  check_contains(shown.out, {"--set table=sub/table.npy", "--set table=table.npy"});
  check_kept({"run", "sub/g.cu", "--save", "x=sub/table.npy", "--dry-run"}, "sub/table.npy", "table.npy");
}

}  // namespace
}  // namespace cukload::test
