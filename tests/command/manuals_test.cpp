// What cukload assumes agrees with NVIDIA's manuals and tools, and with Triton's launcher.

#include "harness/command/machines.hpp"
#include "harness/toolkit.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"
#include "support/toolkit/toolkit.hpp"

#include <fmt/core.h>

namespace cukload::test {
namespace {

Outcome dry_run(const std::string& file, const Words& words) {
  return without_gpu(joined({"run", case_file("manuals") / file, "--dry-run", "--json"}, words));
}

/// Builds a file of tests/cases with nvcc, for each of the targets.
std::string built(const Scratch& scratch, const std::string& file, const Words& flags,
                  std::initializer_list<std::string_view> targets) {
  const std::string out = scratch / "built";
  Words words = joined({nvcc(), case_file(file), "-o", out}, flags);
  for (const std::string_view target : targets)
    words.push_back(fmt::format("-gencode=arch=compute_{},code={}", target.substr(target.find('_') + 1), target));
  run_program({.words = words}).expect(0);
  return out;
}

TEST_CASE("a dry run checks the named target's limits, whatever GPU there is") {
  dry_run("plain.cu", {"zeros:3", "--arch", "sm_86", "--shared", "200K"}).expect(2, {"101,376", "sm_86"});
  dry_run("plain.cu", {"zeros:3", "--arch", "sm_80", "--grid", "2", "--cluster", "2"}).expect(2, {"sm_90"});
  on_stand_in({"run", "manuals/plain.cu", "zeros:3", "--dry-run", "--arch", "sm_86", "--shared", "100K"})
      .expect(2, {"101,376"});
  on_stand_in({"run", "manuals/plain.cu", "zeros:3", "--dry-run", "--arch", "sm_86", "--shared", "99K"}).expect(0);
}

TEST_CASE("a cubin runs within its major version, and a Tegra's is apart") {
  const Scratch scratch;
  const auto chosen = [](const std::string& file, const char* arch) {
    return dry_run(file, {"f32:zeros:3", "--arch", arch}).json()["kernel"]["arch"].text();
  };
  const std::string cubin = built(scratch, "manuals/plain.cu", {"-cubin"}, {"sm_80"});
  CHECK_EQ(chosen(cubin, "sm_86"), "sm_80");
  for (const char* arch : {"sm_90", "sm_87"})
    dry_run(cubin, {"f32:zeros:3", "--arch", arch}).expect(1, {"no code for"});
  CHECK_EQ(chosen(built(scratch, "manuals/plain.cu", {"-fatbin"}, {"sm_80", "sm_87"}), "sm_89"), "sm_80");
  CHECK_EQ(chosen(built(scratch, "manuals/plain.cu", {"-fatbin"}, {"sm_80", "compute_80"}), "sm_87"), "compute_80");
}

TEST_CASE("code links into the rest of its family, and an `a` target is taken where it is needed") {
  if (skip_before_nvrtc(13000)) return;
  const Scratch scratch;
  const auto link = [&](const Words& flags, std::string_view target, const Words& words) {
    return without_gpu(joined(
        {"compile", "caller.cu", built(scratch, "callee.cu", flags, {target}), "-o", scratch / "k.cubin"}, words));
  };
  link({"-dc"}, "sm_100f", {"--arch", "sm_100"}).expect(0);
  link({"-dc"}, "sm_100f", {"--arch", "sm_103"}).expect(0, {"sm_103"});
  link({"-cubin", "-rdc=true"}, "sm_100", {"--arch", "sm_103"}).expect(0, {"sm_103"});
  link({"-dc"}, "sm_120", {"--arch", "sm_121"}).expect(0, {"sm_121"});
  link({"-dc"}, "sm_100", {"--arch", "sm_110"}).expect(1, {"no code for sm_110"});
  link({"-dc"}, "sm_90a", {}).expect(0, {"sm_90a"});
  link({"-fatbin", "-rdc=true"}, "lto_90a", {}).expect(0, {"sm_90a"});
  link({"-fatbin", "-rdc=true"}, "lto_90a", {"--arch", "sm_90"}).expect(1, {"lto_90a"});
}

TEST_CASE("a grid may count clusters, and a kernel may need one") {
  if (skip_before_nvrtc(13000)) return;
  for (const char* file : {"block_size.cu", "blocks_are_clusters.ptx"}) {
    const Json plan = dry_run(file, {"i32:zeros:1", "--grid", "3"}).json();
    CHECK_EQ(plan["grid_counts_clusters"].dump(), "true");
    CHECK_EQ(plan["blocks"].dump(), "[6,1,1]");
  }
  dry_run("explicit_cluster.cu", {"zeros:1", "--grid", "4"}).expect(2, {"--cluster"});
  dry_run("explicit_cluster.cu", {"zeros:1", "--grid", "4", "--cluster", "2"}).expect(0);
}

TEST_CASE("a parameter of bare bits is a float where the PTX uses it only as one") {
  const Scratch scratch;
  const auto bits_of_two = [&](std::string_view body) {
    const std::string file = scratch.write(
        "k.ptx", fmt::format(".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k(.param .b32 p)\n"
                             "{{\n.reg .b32 %r<4>;\n.reg .pred %p;\n{}\nret;\n}}\n",
                             body));
    const StandInOutcome outcome = on_stand_in({"run", file, "2"});
    REQUIRE_MESSAGE(outcome.launches.size() == 1, outcome);
    return outcome.launches.front().substr(outcome.launches.front().rfind(' ') + 1);
  };
  const std::string as_float = bits_of_two("ld.param.f32 %r0, [p];");
  const std::string as_integer = bits_of_two("ld.param.b32 %r0, [p]; add.s32 %r1, %r0, 1;");
  CHECK_EQ(as_float, "00000040");
  CHECK_EQ(as_integer, "02000000");
  CHECK_EQ(bits_of_two("ld.param.b32 %r0, [p]; L: mov.b32 %r1, %r0; { @!%p mul.rn.f32 %r2, %r1, %r1; }"), as_float);
  CHECK_EQ(bits_of_two("ld.param.b32 %r0, [p]; cvt.rn.f32.s32 %r1, %r0; mul.f32 %r2, %r1, %r1;"), as_integer);
  CHECK_EQ(bits_of_two("ld.param.b32 %r0, [p]; mov.b32 %r0, 0; mul.f32 %r2, %r0, %r0;"), as_integer);
}

TEST_CASE("and so is a half that nvcc declared as two bytes") {
  const Scratch scratch;
  const auto source = scratch.write(
      "k.cu", "#include <cuda_fp16.h>\nextern \"C\" __global__ void k(__half* x, __half by) { *x = *x * by; }");
  without_gpu({"compile", source, "-o", scratch / "k.ptx"}).expect(0);
  CHECK_EQ(dry_run(scratch / "k.ptx", {"f16:ones:1", "2"}).json()["kernel"]["params"].at(1)["type"].text(), "__half");
}

TEST_CASE("PTX may call libdevice, but nothing that it lacks") {
  dry_run("calls_libdevice.ptx", {"f32:zeros:1"}).expect(0);
  const Scratch scratch;
  std::string ptx = detail::read_file(case_file("manuals/calls_libdevice.ptx"));
  while (detail::contains(ptx, "__nv_cbrtf")) ptx.replace(ptx.find("cbrtf"), 5, "other");
  dry_run(scratch.write("k.ptx", ptx), {"f32:zeros:1"}).expect(1, {"__nv_other"});
}

TEST_CASE("a kernel of Triton's is launched as Triton would") {
  const auto plan = [](const std::string& name, const Words& words) {
    return dry_run("triton/" + name + ".ptx", joined({"i32:zeros:8"}, words));
  };
  for (const char* name : {"paired", "programs"}) {
    const Json paired = plan(name, {"--grid", "4"}).json();
    CHECK_EQ(paired["grid"].dump(), "[8,1,1]");
    CHECK_EQ(paired["cluster"].dump(), "[2,1,1]");
    check_contains(plan(name, {"--grid", "4", "--show-command"}).json()["command"].text(), {"--grid 4 "});
  }
  CHECK_EQ(plan("wide", {"--grid", "1"}).json()["block"].dump(), "[512,1,1]");
  plan("wide", {"--grid", "1", "--block", "64"}).expect(2, {"num_warps", "512"});
  CHECK_EQ(plan("together", {"--grid", "2"}).json()["cooperative"].dump(), "true");
  plan("sixteens", {"112", "--grid", "1"}).expect(0);
  plan("sixteens", {"100", "--grid", "1"}).expect(2, {"multiple of 16"});
  plan("sixteens", {"1e2", "--grid", "1"}).expect(2, {"multiple of 16"});
  dry_run("triton/sixteens.ptx", {"@b+1", "16", "--buffer", "b=i32:zeros:8", "--grid", "1"}).expect(2, {"16 bytes"});
  plan("scratch", {"u8:zeros:128", "--grid", "4"}).expect(2, {"512"});
  CHECK_EQ(plan("scratch", {"--grid", "4"}).json()["arguments"].at(1)["value"].text(), "u8:zeros:512");
}

TEST_CASE("Triton's metadata is found through a link, and refused if it is damaged") {
  const Scratch scratch;
  std::filesystem::create_symlink(case_file("manuals/triton/programs.ptx"), scratch / "k.ptx");
  const Words words{"i32:zeros:8", "--grid", "4"};
  CHECK_EQ(dry_run(scratch / "k.ptx", words).json()["grid"].dump(), "[8,1,1]");
  scratch.write("k.json", R"({"num_warps": 4, "sha)");
  dry_run(scratch / "k.ptx", words).expect(1, {"k.json", "damaged"});
}

TEST_CASE("a dry run refuses a block that the kernel's registers don't allow") {
  const Scratch scratch;
  const std::string file = scratch.write("k.cu", R"(__global__ void k(volatile float* x) {
    float v[100];
    _Pragma("unroll") for (int i = 0; i < 100; ++i) v[i] = *x;
    _Pragma("unroll") for (int i = 0; i < 100; ++i) *x = v[i];
  })");
  dry_run(file, {"--grid", "1", "--block", "1024"}).expect(2, {"registers"});
  dry_run(file, {"--grid", "1", "--block", "512"}).expect(0);
}

TEST_CASE("an nvJitLink that is older than NVRTC is reported, by doctor and by a link") {
  if (skip_before_nvrtc(13000)) return;
  namespace fs = std::filesystem;
  const detail::Toolkit real = detail::find_toolkit({});
  const Scratch toolkit;
  const fs::path source =
      toolkit.write("lib64/older.c", "int nvJitLinkVersion(unsigned* a, unsigned* b) { *a = 12; *b = 8; return 0; }");
  fs::create_directory_symlink(real.include_dirs.front(), toolkit / "include");
  for (const fs::directory_entry& entry : fs::directory_iterator(real.nvrtc.parent_path())) {
    if (entry.path().filename().native().starts_with("libnvrtc"))
      fs::create_symlink(entry, toolkit / "lib64" / entry.path().filename());
  }
  // Every other call is found in the library that it depends on.
  run_program(
      {.words = {"gcc", "-shared", "-fPIC", source, "-Wl,--no-as-needed", real.library("nvJitLink").value_or(""),
                 "-Wl,-rpath," + real.nvrtc.parent_path().string(), "-o", toolkit / "lib64/libnvJitLink.so.12"}})
      .expect(0);
  const Words environment{"CUDA_HOME=" + toolkit.path().string()};
  without_gpu({"doctor"}, environment).expect(0, {"nvJitLink 12.8 is too old for NVRTC 13"});
  without_gpu({"compile", "caller.cu", "callee.cu", "--lto", "-o", toolkit / "k.cubin"}, environment)
      .expect(3, {"12.8 is too old"});
}

TEST_CASE("the shell of srun --pty takes every variant") {
  const Outcome outcome = without_gpu(
      {"tune", "manuals/plain.cu", "zeros:3", "--vary", "B=32,64,128,256", "--block", "B", "--dry-run", "--json"},
      {"SLURM_PROCID=0", "SLURM_NTASKS=4", "SLURM_STEP_ID=0", "SLURM_PTY_PORT=40000", "PMI_RANK=0", "PMI_SIZE=4"});
  CHECK_EQ(outcome.json()["variants"].items().size(), 4);
}

}  // namespace
}  // namespace cukload::test
