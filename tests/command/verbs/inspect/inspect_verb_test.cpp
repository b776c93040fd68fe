// What `cukload inspect` adds to a list of kernels: filters, occupancy, listings, gates, diffs and files.

#include "harness/command/machines.hpp"
#include "harness/command/project.hpp"
#include "harness/toolkit.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::test {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view three_kernels = R"(__global__ void scale(float* x) { x[threadIdx.x] *= 2.0f; }
__global__ void scale_badly(float* x) {
  x[threadIdx.x] *= 0.1;  // café
}
__global__ void tiled(float* x) {
  __shared__ float tile[TILE];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[TILE - 1 - threadIdx.x];
}
// cukload: -DTILE=256
)";

constexpr std::string_view spilling = R"(__global__ void __launch_bounds__(1024, 2) crowded(float* x, int n) {
  float sums[64];
  x += 64 * threadIdx.x;
#pragma unroll
  for (int i = 0; i < 64; ++i) sums[i] = x[i];
  for (int round = 0; round < n; ++round) {
#pragma unroll
    for (int i = 0; i < 64; ++i) sums[i] += sums[(i + 1) % 64] * x[round];
  }
#pragma unroll
  for (int i = 0; i < 64; ++i) x[i] = sums[i];
}
__global__ void roomy(float* x) { *x = 1; }
)";

struct Folder {
  Folder() { project.write("k.cu", three_kernels); }

  [[nodiscard]] Outcome inspect(const Words& words) const {
    return project.cukload(joined({"inspect"}, words), {"CUDA_VISIBLE_DEVICES=-1"});
  }
  [[nodiscard]] std::string names(const Words& words) const {
    std::vector<std::string> found;
    const Json result = inspect(joined(words, {"--json"})).json();
    for (const Json& kernel : result["kernels"].items()) found.push_back(kernel["name"].text());
    std::ranges::sort(found);
    return detail::join(found, " ");
  }

  Project project;
};

std::string fatbin() { return built_file("tests/images/vadd_lz4.fatbin"); }

TEST_CASE_FIXTURE(Folder, "-k takes an exact name first, and then a part or a glob") {
  CHECK_EQ(names({"k.cu", "-k", "scale"}), "scale");
  CHECK_EQ(names({"k.cu", "-k", "cale"}), "scale scale_badly");
  CHECK_EQ(names({"k.cu", "-k", "*ly"}), "scale_badly");
  inspect({"k.cu", "-k", "tilde"}).expect(2, {"did you mean 'tiled'"});
  inspect({fatbin(), "-k", "vadx"}).expect(2, {"did you mean 'vadd'"});
}

TEST_CASE_FIXTURE(Folder, "--arch chooses among a built file's members") {
  inspect({fatbin()}).expect(0, {"lz4", "sm_80", "compute_80"});
  const Json result = inspect({fatbin(), "--arch", "sm_80", "--json"}).json();
  REQUIRE_EQ(result["members"].items().size(), 1);
  CHECK_EQ(result["members"].at(0)["compression"].text(), "lz4");
  CHECK_EQ(result["kernels"].at(0)["arch"].text(), "sm_80");
  inspect({fatbin(), "--arch", "sm_86"}).expect(2, {"sm_86", "sm_80, sm_90, compute_80"});
}

TEST_CASE_FIXTURE(Folder, "the block and shared memory come from the command line, or else the file's comment") {
  project.write("b.cu", "// cukload: --block 10,10\n__global__ void k(int* p) { *p = 1; }\n");
  const Json commented = inspect({"b.cu", "--json"}).json()["kernels"].at(0);
  CHECK_EQ(commented["occupancy"]["threads"].dump(), "100");
  CHECK_EQ(commented["advice"].at(0)["kind"].text(), "partial_warp");
  const Json typed = inspect({"b.cu", "--block", "128", "--shared", "100K", "--json"}).json()["kernels"].at(0);
  CHECK_EQ(typed["occupancy"]["warps"].dump(), "8");
  CHECK_EQ(typed["occupancy"]["limits"].dump(), R"(["shared_memory"])");
  inspect({"b.cu", "--block", "128", "--shared", "100K"}).expect(0, {"8 of 64 warps", "next step", "threads a block"});
  inspect({"b.cu", "--block", "64,64"}).expect(2, {"1,024"});
}

TEST_CASE_FIXTURE(Folder, "the block may use macros, of the comment or the command line") {
  project.write("m.cu", "// cukload: -D TILE=8 --block TILE,TILE\n__global__ void k(int* p) { *p = TILE; }\n");
  CHECK_EQ(inspect({"m.cu", "--json"}).json()["kernels"].at(0)["occupancy"]["threads"].dump(), "64");
  CHECK_EQ(inspect({"m.cu", "-DTILE=16", "--json"}).json()["kernels"].at(0)["occupancy"]["threads"].dump(), "256");
}

TEST_CASE_FIXTURE(Folder, "PTX is assembled for its resources, and listed even if it can't be") {
  const Json put = inspect({case_file("today.ptx"), "--json"}).json()["kernels"].named("put");
  CHECK_EQ(put["assembled_for"].text(), "sm_90");
  CHECK_GT(put["registers"].number(), 0);
  project.write("bad.ptx", ".version 8.0\n.target sm_75\n.address_size 64\n.visible .entry k() { nonsense; }\n");
  const Json result = inspect({"bad.ptx", "--json"}).json();
  CHECK_EQ(result["kernels"].named("k")["registers"].dump(), "null");
  check_contains(result["left_out"].dump(), {"can't be assembled"});
  inspect({"bad.ptx", "--max-registers", "32"}).expect(1);
}

TEST_CASE_FIXTURE(Folder, "listings show source however it was saved") {
  if (skip_without_nvdisasm()) return;
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string_view("\r\n__global__ void k(float* x) {\r\n  *x *= 0.1;  // caf\xE9\r\n}\r\n")) {
    utf16 += {c, '\0'};
  }
  project.write("wide.cu", utf16);
  inspect({"wide.cu"}).expect(0, {"[double_precision]", "wide.cu:3  *x *= 0.1;  // café\n"});
  inspect({"wide.cu", "--ptx"}).expect(0, {"// wide.cu:3  *x *= 0.1;  // café\n", "mul.f64"});
  inspect({"wide.cu", "--sass"}).expect(0, {"// wide.cu:3  *x *= 0.1;  // café\n", "DMUL", "<- ", "Mix of"});

  const Json kernel = inspect({"wide.cu", "--sass", "--json"}).json()["kernels"].at(0);
  check_contains(kernel["sass"].dump(), {R"("stall":)", R"("setters":[)", R"("line":3)"});
  check_contains(kernel["mix"].dump(), {"f64"});
  inspect({"k.cu", "--fail-on", "double_precision"}).expect(1, {"scale_badly (sm_90)", "k.cu:3"});
  inspect({"k.cu", "--fail-on", "double_precision", "-k", "scale"}).expect(0);
}

TEST_CASE_FIXTURE(Folder, "a file that line information names is read only if it is ordinary") {
  project.write("text.cu", "the first line\n");
  project.write("k.ptx", R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry k() {
.loc 1 1 0
membar.gl;
.loc 2 1 0
ret;
}
.file 1 "text.cu"
.file 2 "/dev/zero"
)");
  inspect({"k.ptx", "--ptx"}).expect(0, {"text.cu:1  the first line\n", "// zero:1\n"});
}

TEST_CASE_FIXTURE(Folder, "a gate names its offenders, and never passes what it can't judge") {
  project.write("s.cu", spilling);
  const Json result = inspect({"s.cu", "--fail-on", "spills", "--json"}).json(1);
  REQUIRE_EQ(result["offenders"].items().size(), 1);
  CHECK_EQ(result["offenders"].at(0)["name"].text(), "crowded");
  inspect({"s.cu", "--fail-on", "spills", "-k", "roomy"}).expect(0);
  inspect({"s.cu", "--max-registers", "31"}).expect(1, {"crowded (sm_90)", "32 registers"});
  inspect({"s.cu", "--max-registers", "32"}).expect(0);

  inspect({fatbin(), "--fail-on", "spills"}).expect(0);
  inspect({fatbin(), "--arch", "compute_80", "--fail-on", "spills"}).expect(2, {"no machine code"});
  inspect({"k.cu", "--fail-on", "partial_warp"}).expect(2, {"give --block"});
  inspect({"k.cu", "--fail-on", "spils"}).expect(2, {"spills, local_array"});
  project.write("t.cu", "template <int N> __global__ void k() {}\n");
  inspect({"t.cu", "--fail-on", "spills"}).expect(2, {"no kernels"});
}

TEST_CASE_FIXTURE(Folder, "--extract writes the chosen members, and not through a planted link") {
  const Json files = inspect({fatbin(), "--arch", "sm_90", "--extract", "out", "--json"}).json()["extracted"];
  REQUIRE_EQ(files.items().size(), 1);
  const std::string file = files.at(0).text();
  CHECK_EQ(names({file}), "vadd");

  project.write("mine.txt", "mine");
  fs::remove(project / file);
  fs::create_symlink(project / "mine.txt", project / file);
  inspect({fatbin(), "--extract", "out"}).expect(0, {file, "compute_80.ptx"});
  CHECK_EQ(project.read("mine.txt"), "mine");
  CHECK_EQ(names({file}), "vadd");
}

TEST_CASE_FIXTURE(Folder, "--html writes a page, but not over its input") {
  inspect({"k.cu", "--html", "k.html"}).expect(0, {"k.html"});
  check_contains(project.read("k.html"), {"scale_badly", "mul.f64"});
  inspect({"k.cu", "--html", "./k.cu"}).expect(2, {"overwrite"});
  CHECK_EQ(project.read("k.cu"), three_kernels);
}

TEST_CASE_FIXTURE(Folder, "--diff compares with another file, other options or another target") {
  inspect({"k.cu", "--diff", "-DTILE=512"}).expect(0, {"tiled (sm_90): changed", "1024 -> 2048", "1 changed"});
  inspect({"k.cu", "--arch", "sm_90", "--diff", "-arch=sm_86"}).expect(0, {"scale (sm_90 -> sm_86)", "64 -> 48"});

  project.write("new.cu", "__global__ void scale(float* x) { x[threadIdx.x] *= 2.0f; }\n__global__ void fresh() {}\n");
  const Json diff = inspect({"k.cu", "--diff", "new.cu", "--json"}).json()["diff"];
  CHECK_EQ(diff.named("scale")["status"].text(), "same");
  CHECK_EQ(diff.named("tiled")["status"].text(), "removed");
  CHECK_EQ(diff.named("fresh")["status"].text(), "added");
}

TEST_CASE_FIXTURE(Folder, "many kernels get a line each, and occupancy only when it is asked for") {
  std::string code;
  for (int index = 0; index < 201; ++index) code += fmt::format("__global__ void k{}() {{}}\n", index);
  project.write("many.cu", code + "__global__ void " + std::string(300, 'x') + "() {}\n");
  const Outcome outcome = inspect({"many.cu"});
  outcome.expect(0, {"202 kernels", "xxx...xxx", "--full"});
  CHECK_LT(std::ranges::count(outcome.out, '\n'), 220);
  check_contains(outcome.err, {"left out occupancy and advice"});
  CHECK_FALSE(inspect({"many.cu", "--json"}).json()["kernels"].named("k7").has("occupancy"));
  CHECK(inspect({"many.cu", "--json", "--block", "64"}).json()["kernels"].named("k7").has("occupancy"));
}

}  // namespace
}  // namespace cukload::test
