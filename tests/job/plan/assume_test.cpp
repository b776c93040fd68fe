#include "harness/check.hpp"
#include "job/plan/kernels.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view vadd = "const f32* a, const f32* b, f32* c, i32 n";
constexpr std::string_view gemm = "const f32* a, const f32* b, f32* c, i32 M, i32 N, i32 K";

std::string line(std::string_view params, std::string_view typed = "", std::string_view by_file = "",
                 const job::LaunchHints& hints = {}) {
  return line_of(plan_for(kernel_taking(params), typed, by_file, hints));
}

std::string notes(std::string_view params, std::string_view typed, std::string_view by_file = "") {
  return notes_of(plan_for(kernel_taking(params), typed, by_file));
}

TEST_CASE("a kernel with one length") {
  const PlannedLaunch plan = plan_for(kernel_taking(vadd), "", "--block 256");
  CHECK(line_of(plan) == "rand:1048576 rand:1048576 zeros:1048576 1048576 items 1048576 block 256");
  CHECK(plan.assumptions.size() == 5);
  CHECK(plan.notes.empty());
  CHECK(line(vadd, "b=1,2,3") == "rand:3 1,2,3 zeros:3 3 items 3");
  CHECK(line("i32* out, i32 n", "n=0") == "zeros:0 0 items 0");
  CHECK(line("i32* out, i32 n", "n=-1") == "zeros:0 -1 items 0");
  CHECK(line("i32* out, i32 n", "out=zeros:1000 n=1000") == "zeros:1000 1000 items 1000");
  CHECK(line("f32*, f32*, u64", "arg2=9") == "rand:9 zeros:9 9 items 9");
  CHECK(line("f32* dst, f32* x, i32 numItems", "x=ones:8 dst=zeros:1") == "zeros:1 ones:8 8 items 8");
  CHECK(line("f32* x, i32 n, i32 stride, i32 offset", "n=4") == "rand:4 4 1 0 items 4");
  CHECK(line("f32* x, i32 n, i32 stride, i32 offset", "n=4 stride=3 offset=2") == "rand:14 4 3 2 items 4");
  CHECK(line("const i32* idx, i32 n, f32 alpha, f32 beta, f32 eps, bool on", "n=4") ==
        "rand:4:0..3 4 1 0 1e-5 false items 4");
  CHECK(line("f32* x, i32 n, i32 k", "ones:5000 5000") == "ones:5000 5000 1 items 5000");
  CHECK(line("f32* out, i32 n, i32 num_bins", "n=1M num_bins=256") == "zeros:1048576 1M 256 items 1048576");
  check_contains(notes_of(plan_for(kernel_taking(vadd), "a=ones:10 n=20", "", {.bounds = {{0, 3}}})),
                 {"a has 10 elements", "n=20"});
  CHECK_EQ(notes(vadd, "a=ones:10 n=20"), "");
  check_contains(notes(vadd, "n=2000 --grid 2"), {"512 threads", "2,000"});
}

TEST_CASE("with no length, threads never exceed the buffers") {
  CHECK(line("i32* out", "zeros:1") == "zeros:1 grid 1 block 1");
  CHECK(line("i32* out", "zeros:2000") == "zeros:2000 grid 8 block 250");
  CHECK(line("i32* out", "zeros:100 --block 32") == "zeros:100 grid 3 block 32");
  CHECK(line("i32* out", "zeros:100 --grid 4") == "zeros:100 grid 4 block 25");
  CHECK(line("i32* out", "--grid 3,2 --block 10") == "zeros:60 grid 3,2 block 10");
  CHECK(line("i32* out") == "zeros:1048576 grid 4096 block 256");
  CHECK(line("i32* out", "zeros:32x64", "", {.dimensions = 2}) == "zeros:32x64 grid 4,2 block 16,16");
  CHECK(line("i32 code", "1") == "1 grid 1 block 1");
  check_contains(notes("i32* out", "zeros:100 --block 32"), {"96 threads for 100 elements"});
}

TEST_CASE("matrix kernels") {
  CHECK(line(gemm) == "rand:262144 rand:262144 zeros:262144 512 512 512 items 512,512 block 16,16");
  CHECK(line(gemm, "rand:20x30 rand:30x40") == "rand:20x30 rand:30x40 zeros:1200 20 40 30 items 40,20 block 16,16");
  CHECK(line(gemm, "a=rand:100") == "rand:100 rand:100 zeros:100 10 10 10 items 10,10 block 16,16");
  CHECK(line("f32* x, i32 rows, i32 cols, i32 ldx", "rows=3 cols=5") == "rand:15 3 5 5 items 5,3 block 16,16");
  CHECK(line("f32* x, i32 width, i32 height, i32 lda", "width=5 height=3 lda=8") ==
        "rand:24 5 3 8 items 5,3 block 16,16");
  CHECK(line("f32* x, i32 n", "", "", {.dimensions = 2}) == "rand:262144 512 items 512,512 block 16,16");
  CHECK(line("f32* out, i32 B, i32 T, i32 C", "B=2 T=8 C=768") == "zeros:12288 2 8 768 items 12288 block 768");
  CHECK(line("f32*, f32*, i32, i32") == "rand:65536 zeros:65536 256 256 items 256,256 block 16,16");
}

TEST_CASE("the block and shared memory") {
  KernelInfo kernel = kernel_taking("f32* x, i32 n");
  CHECK(line_of(plan_for(kernel, "n=9", "", {.uses_dynamic_shared = true})) ==
        "rand:9 9 items 9 block 256 shared 16384");
  CHECK(line_of(plan_for(kernel, "n=9 --shared 64K --grid 1 --block 1")) == "rand:9 9 grid 1 block 1 shared 65536");
  kernel.max_threads = 128;
  CHECK(line_of(plan_for(kernel, "n=9 --grid 2")) == "rand:9 9 grid 2 block 128");
  kernel.required_block = 96;
  CHECK(line_of(plan_for(kernel, "n=9")) == "rand:9 9 items 9 block 96");
}

TEST_CASE("the file's sizes follow a typed one") {
  constexpr std::string_view file = "rand:1K:-1..1 ones:1K zeros:1K 1K --grid 4 --block 256";
  CHECK(line(vadd, "", file) == "rand:1K:-1..1 ones:1K zeros:1K 1K grid 4 block 256");
  CHECK(line(vadd, "b=iota:1024", file) == "rand:1K:-1..1 iota:1024 zeros:1K 1K grid 4 block 256");
  CHECK(notes(vadd, "n=1024", file).empty());
  CHECK(line(vadd, "n=5000", file) == "rand:5000:-1..1 ones:5000 zeros:5000 5000 items 5000 block 256");
  CHECK(line(vadd, "b=1,2,3", file) == "rand:3:-1..1 1,2,3 zeros:3 3 items 3 block 256");
  CHECK(line(vadd, "--block 64", file) == "rand:1K:-1..1 ones:1K zeros:1K 1K items 1024 block 64");
  check_contains(notes(vadd, "b=1,2,3", file), {"n=1K was set aside", "c=zeros:1K became zeros:3", "--grid 4"});

  constexpr std::string_view reduction = "ones:4K ones:4K zeros:1 4K --grid 2 --block 64 --shared 256";
  CHECK(line(vadd, "n=9000", reduction) == "ones:9000 ones:9000 zeros:1 9000 grid 2 block 64 shared 256");
  check_contains(notes(vadd, "n=9000", reduction), {"give --grid", "give --shared"});
  check_contains(notes_of(plan_for(kernel_taking(vadd), "n=9", "a=1,2,3", {.bounds = {{0, 3}}})), {"a has 3 elements"});

  CHECK(line(gemm, "M=64", "rand:8x16 rand:16x32 zeros:8x32 8 32 16") ==
        "rand:2048 rand:2048 zeros:2048 64 32 16 items 32,64 block 16,16");
  check_error(ErrorCode::bad_argument, {"// cukload:", "'m'"}, [] { line(vadd, "", "m=1"); });
}

TEST_CASE("a typed seed overrides the file's") {
  const auto first = [](std::string_view typed, std::string_view by_file) {
    return plan_for(kernel_taking("f32* x"), typed, by_file).buffers[0].data.at(0).bits;
  };
  CHECK(first("rand:1 --seed 5", "--seed 6") == first("rand:1", "--seed 5"));
  CHECK(first("rand:1 --seed 5", "") != first("rand:1", ""));
}

}  // namespace
}  // namespace cukload::test
