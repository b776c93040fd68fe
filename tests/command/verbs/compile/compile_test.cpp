// `cukload compile`, and linking in every verb.

#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

Outcome compile(const Project& project, const Words& words) {
  return project.cukload(joined({"compile"}, words), {"CUDA_VISIBLE_DEVICES=-1"});
}

/// The kind and the targets of a file that was written.
std::string held_in(const Project& project, const std::string& file) {
  const Json result = project.cukload({"inspect", file, "--json"}).json();
  return result["kind"].text() + ' ' + result["targets"].dump();
}

fs::path vadd() { return project_file("kernels/vadd.cu"); }

TEST_CASE("the output's ending chooses its format, and the target is named") {
  const Project project;
  compile(project, {vadd(), "-o", "k.cubin"}).expect(0, {"k.cubin", "sm_90 (the default with no GPU)"});
  CHECK_EQ(held_in(project, "k.cubin"), R"(cubin ["sm_90"])");
  compile(project, {vadd(), "-o", "k.ptx", "-arch=sm_80"}).expect(0, {"ptx for compute_80, "});
  CHECK_EQ(held_in(project, "k.ptx"), R"(ptx ["compute_80"])");
  CHECK_EQ(project.read("k.ptx").find('\0'), std::string::npos);

  const Json output =
      on_stand_in({"compile", vadd(), "-o", project / "k.cubin", "--json"}, {"DEVICES=sm_86"}).json()["outputs"].at(0);
  CHECK_EQ(output["targets"].dump(), R"(["sm_86"])");
  CHECK_EQ(output["default_target"].dump(), "false");
  CHECK_EQ(output["bytes"].dump(), std::to_string(fs::file_size(project / "k.cubin")));
}

TEST_CASE("a fatbin holds every target that is named") {
  const Project project;
  if (skip_without_nvfatbin()) {
    compile(project, {vadd(), "-o", "k.fatbin"}).expect(3, {"nvFatbin"});
    return;
  }
  compile(project, {vadd(), "-o", "k.fatbin", "--arch", "sm_80", "-gencode", "arch=compute_90,code=[sm_90,compute_90]"})
      .expect(0);
  check_contains(held_in(project, "k.fatbin"), {"fatbin", "sm_80", "sm_90", "compute_90"});
  compile(project, {vadd(), "-o", "k.bin", "--format", "fatbin"}).expect(0);
  CHECK_EQ(held_in(project, "k.bin"), R"(fatbin ["sm_90"])");
  compile(project, {vadd(), "-o", "k.cubin", "-arch=sm_86"}).expect(0);
  compile(project, {"k.cubin", "-o", "k.fatbin"}).expect(0);
  CHECK_EQ(held_in(project, "k.fatbin"), R"(fatbin ["sm_86"])");
}

TEST_CASE("PTX is assembled, and prebuilt code is never passed off as something else") {
  const Project project;
  compile(project, {case_file("today.ptx"), "-o", "k.cubin", "-arch=sm_86"}).expect(0);
  CHECK_EQ(held_in(project, "k.cubin"), R"(cubin ["sm_86"])");
  compile(project, {"k.cubin", "-o", "wrong.ptx"}).expect(2, {"k.cubin", "source"});
  compile(project, {"k.cubin", "-o", "wrong.cubin", "-arch=sm_90"}).expect(1, {"sm_86", "sm_90"});
  CHECK_FALSE(fs::exists(project / "wrong.ptx"));
  CHECK_FALSE(fs::exists(project / "wrong.cubin"));
}

TEST_CASE("every -k instantiates a template") {
  const Project project;
  compile(project, {case_file("names.cu"), "-k", "fill<int,7>", "-k", "fill<int,8>", "-o", "k.ptx"}).expect(0);
  check_contains(project.read("k.ptx"), {"_Z4fillIiLi7EE", "_Z4fillIiLi8EE"});
}

TEST_CASE("several files are linked, from source or from unlinked code") {
  const Project project;
  const fs::path caller = case_file("caller.cu");
  const fs::path callee = case_file("callee.cu");
  compile(project, {caller, callee, "--lto", "-o", "fused.ptx"}).expect(0);
  check_contains(project.read("fused.ptx"), {", 34;"});

  compile(project, {caller, callee, "--out-dir", ".", "--format", "ltoir"}).expect(0, {"caller.ltoir", "callee.ltoir"});
  compile(project, {"caller.ltoir", "callee.ltoir", "-o", "later.ptx"}).expect(0);
  check_contains(project.read("later.ptx"), {", 34;"});

  compile(project, {caller, "-dc", "-o", "caller.cubin"}).expect(0, {"relocatable"});
  compile(project, {callee, "-rdc=true", "-o", "callee.ptx"}).expect(0);
  compile(project, {"caller.cubin", "callee.ptx", "-o", "whole.cubin"}).expect(0);
  CHECK_EQ(on_stand_in({"run", project / "whole.cubin", "i32:zeros:1"}).launches.size(), 1);
  compile(project, {"caller.cubin", "-o", "alone.cubin"}).expect(1, {"supplied_elsewhere"});
}

TEST_CASE("run links, and globals survive LTO") {
  for (const Words& lto : {Words{}, Words{"--lto"}}) {
    const StandInOutcome outcome = on_stand_in(joined({"run", "caller.cu", "zeros:1", "--link", "callee.cu"}, lto));
    outcome.expect(0, {"caller(int* out)", "linked"});
    CHECK_EQ(outcome.launches.size(), 1);
  }
  const Json result = on_stand_in({"run", "globals.cu", "zeros:1", "--lto", "--set", "step=9", "--print", "step",
                                   "--print", "last_status", "--json"})
                          .json();
  CHECK_EQ(result["buffers"].named("step")["values"].dump(), "[9]");
  CHECK_EQ(result["buffers"].named("last_status")["type"].text(), "i32");
}

TEST_CASE("a file's comment links what lies relative to it, once") {
  const Project project;
  project.write("lib/callee.cu", "__device__ int other() { return 34; }\n");
  const std::string code = "__device__ int other();\n__global__ void k(int* out) { *out = other(); }\n";
  project.write("src/k.cu", "// cukload: --lto --link ../lib/callee.cu\n" + code);
  compile(project, {"src/k.cu", "-o", "k.ptx"}).expect(0);
  check_contains(project.read("k.ptx"), {", 34;"});
  compile(project, {"src/k.cu", "lib/callee.cu", "-o", "k.cubin"}).expect(0);
  project.write("src/k.cu", "// cukload: --link " + (project / "lib/callee.cu").string() + '\n' + code);
  compile(project, {"src/k.cu", "-o", "k.ptx"}).expect(2, {"k.cu:1", "relative"});
}

TEST_CASE("a batch goes on past a failure, and leaves that file's older output") {
  const Project project;
  project.write("broken.cu", "__global__ void k() { undeclared = 1; }\n");
  project.write("out/broken.cubin", "older");
  project.write("deps.d", "older");
  const Words words{"broken.cu", "absent.cu", vadd(), "--out-dir", "out", "-j", "2", "--depfile", "deps.d"};
  const Outcome outcome = compile(project, words);
  outcome.expect(1, {"undeclared", "absent.cu", "[1/3]", "[3/3]", "2 of 3 files failed"});
  CHECK_FALSE(detail::contains(outcome.err, "\r"));
  CHECK_EQ(held_in(project, "out/vadd.cubin"), R"(cubin ["sm_90"])");
  CHECK_EQ(project.read("out/broken.cubin"), "older");
  CHECK_EQ(project.read("deps.d"), "older");
  CHECK_EQ(std::distance(fs::directory_iterator(project / "out"), {}), 2);

  const Json outputs = compile(project, joined(words, {"--json"})).json(1)["outputs"];
  CHECK_EQ(outputs.at(0)["error"]["code"].text(), "compile_failed");
  CHECK_EQ(outputs.at(1)["error"]["code"].text(), "io");
  CHECK_EQ(outputs.at(2)["cache"].text(), "hit");
}

TEST_CASE("a time-out writes nothing") {
  const Project project;
  project.write("slow.cu", "#include <cub/block/block_reduce.cuh>\n__global__ void k() {}\n");
  const Outcome outcome = compile(project, {"slow.cu", "-o", "k.cubin", "--timeout", "0.01", "--json"});
  CHECK_EQ(outcome.json(1)["error"]["code"].text(), "timed_out");
  CHECK_FALSE(fs::exists(project / "k.cubin"));
}

TEST_CASE("a command line that can't be met is refused before any work") {
  const Project project;
  compile(project, {"-o", "k.cubin"}).expect(2, {"FILE"});
  compile(project, {vadd()}).expect(2, {"-o", "--out-dir"});
  compile(project, {vadd(), "-o", "k.o"}).expect(2, {"k.o", ".cubin"});
  compile(project, {vadd(), "-o", "k.ptx", "--format", "cubin"}).expect(2, {"k.ptx", "cubin"});
  compile(project, {vadd(), "-o", "k.cubin", "-arch=sm_80,sm_90"}).expect(2, {"sm_80 and sm_90", ".fatbin"});
  compile(project, {vadd(), "-o", "k.cubin", "-arch=compute_80"}).expect(2, {"compute_80", ".ptx"});
  compile(project, {vadd(), "-o", "k.fatbin", "-gencode=arch=compute_86,code=sm_80"})
      .expect(2, {"sm_80 can't be made from"});
  compile(project, {vadd(), "kernel.cu", "-o", "k.ltoir"}).expect(2, {"kernel.cu", "--out-dir"});
  compile(project, {vadd(), "other/vadd.ptx", "--out-dir", "out"}).expect(2, {"other/vadd.ptx", "out/vadd.cubin"});
  compile(project, {vadd(), "-o", "k.cubin", "--depfile", "./k.cubin"}).expect(2, {"depfile"});
  compile(project, {vadd(), "-o", "absent/k.cubin"}).expect(1, {"absent/k.cubin"});
  CHECK_FALSE(fs::exists(project / "out"));
  CHECK_FALSE(fs::exists(project.cache()));
}

TEST_CASE("an output never replaces an input") {
  const Project project;
  compile(project, {vadd(), "-o", "k.ptx"}).expect(0);
  fs::create_symlink("k.ptx", project / "link.cubin");
  compile(project, {"k.ptx", "-o", "link.cubin"}).expect(2, {"an input, k.ptx"});
  compile(project, {"k.ptx", "--out-dir", ".", "--format", "ptx"}).expect(2, {"an input, k.ptx"});
  compile(project, {"--depfile", "kernel.cu", vadd(), "-o", "k.cubin"}).expect(2, {"kernel.cu"});

  project.write("table.inc", "constexpr int entry = 1;\n");
  project.write("k.cu", "#include \"table.inc\"\n__global__ void k(int* out) { *out = entry; }\n");
  compile(project, {"k.cu", "-o", "table.inc", "--format", "embedded-source"}).expect(2, {"an input"});
  CHECK_EQ(project.read("table.inc"), "constexpr int entry = 1;\n");
}

TEST_CASE("a depfile lists every header, escaped, on a miss and on a hit") {
  const Project project;
  fs::rename(project / "second", project / "my $2 #b");
  for (const std::string_view use : {"miss", "hit"}) {
    fs::remove(project / "k.d");
    const Json result =
        compile(project, {"kernel.cu", "-I", "my $2 #b", "-o", "a k.cubin", "--depfile", "k.d", "--json"}).json();
    CHECK_EQ(result["outputs"].at(0)["cache"].text(), use);
    CHECK_EQ(result["outputs"].at(0)["inputs"].items().size(), 4);
    const std::string rules = project.read("k.d");
    CHECK_MESSAGE(rules.starts_with("a\\ k.cubin: \\\n  kernel.cu"), rules);
    check_contains(rules, {"outer.h", "level.h", R"(my\ $$2\ \#b/offset.h)"});
  }
}

}  // namespace
}  // namespace cukload::test
