// A check that proves nothing doesn't pass, and a note is given only on evidence.

#include "harness/command/machines.hpp"
#include "harness/command/mock_ncu.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Words relu(const Words& rest) { return joined({"run", "verdicts/unwritten.cu", "-k", "relu"}, rest); }

TEST_CASE("a comparison of nothing fails") {
  on_stand_in(relu({"n=4", "--against", "skips_zeros"})).expect(1, {"nothing was compared"});
  on_stand_in(relu({"n=0", "--expect", "out=1"})).expect(1, {"nothing was compared"});
  const Scratch store;
  on_stand_in({"tune", "verdicts/unwritten.cu", "-k", "relu", "n=4", "--vary", "B=1,2", "--against", "skips_zeros"}, {},
              {"CUKLOAD_TUNING_DIR=" + store.path().string()})
      .expect(1, {"nothing was compared"});
}

TEST_CASE("so does a sweep whose variants change nothing, and a small update that wasn't made") {
  const Scratch store;
  on_stand_in({"tune", "verdicts/unwritten.cu", "-k", "relu", "n=4", "--vary", "B=1,2"}, {},
              {"CUKLOAD_TUNING_DIR=" + store.path().string()})
      .expect(1, {"nothing was compared"});
  on_stand_in(relu({"out=1,2", "--expect", "out=1.0001,2.0001"})).expect(1, {"hardly closer"});
  on_stand_in(relu({"out=1,2", "--expect", "out=1.0000001,2"})).expect(0);
}

TEST_CASE("two outputs that are both left over aren't passed over") {
  const Scratch scratch;
  const auto file =
      scratch.write("k.cu", "__global__ void k(float* out, int n) {}\n__global__ void r(float* y, float* z, int n) {}");
  const Words words{"run", file, "-k", "k", "n=4", "--against"};
  on_stand_in(joined(words, {"r y=zeros:4 z=zeros:4"}), {"SCRIBBLE=0:3:1"}).expect(1, {"y=@out"});
  on_stand_in(joined(words, {"r y=@out z=zeros:4"}), {"SCRIBBLE=0:3:1"}).expect(0, {"agrees"});
}

TEST_CASE("a struct in a result is compared field by field") {
  const Scratch scratch;
  const auto file = scratch.write("k.cu", "struct S { float x; int n; }; __global__ void k(S* s) { s->n = 1; }");
  const Json result = on_stand_in({"run", file, "[{1.5,2}]", "--against", "k", "--json"}, {"SCRIBBLE=0:0:1"}).json();
  CHECK_EQ(result["against"].at(0)["checks"].named("s.x")["rtol"].number(), 1e-4);
}

TEST_CASE("only a check launches again to see what was written") {
  CHECK_EQ(on_stand_in(relu({"n=4"})).launches.size(), 1);
  const StandInOutcome checked = on_stand_in(relu({"n=4", "--expect", "out=0"}));
  checked.expect(1, {"didn't write 4 numbers", "out=zeros:4"});
  CHECK_EQ(checked.launches.size(), 2);
  on_stand_in(relu({"n=4", "out=zeros:4", "--expect", "out=0"})).expect(0);
}

TEST_CASE("a reference gets a buffer of --buffer by its name, or by @NAME") {
  for (const char* reference : {"by_pointers", "by_pointers from=@from to=@to", "by_pointers @from @to"}) {
    const Outcome planned =
        without_gpu({"run", "verdicts/structs.cu", "-k", "by_struct", "--buffer", "from=f32:randn:64", "--buffer",
                     "to=f32:zeros:64", "c=@from,@to,64", "--against", reference, "--dry-run", "--json"});
    const Json arguments = planned.json()["against"].at(0)["arguments"];
    for (const Json& argument : arguments.items()) CHECK_EQ(argument["assumed"].dump(), "false");
  }
}

TEST_CASE("a -k that is dropped is named") {
  check_contains(without_gpu(relu({"-k", "skips_zeros", "--dry-run"})).err, {"only the last -k", "relu"});
}

TEST_CASE("a buffer is called short only if the kernel's own bound for its index says so") {
  const auto warns = [](const std::string& file, const Words& words) {
    const Outcome outcome = without_gpu(joined({"run", file, "--dry-run"}, words));
    outcome.expect(0);
    return detail::contains(outcome.err, "past its end");
  };
  CHECK(warns(project_file("kernels/vadd.cu"), {"a=rand:100", "n=1000"}));
  CHECK_FALSE(warns("verdicts/long_sum.cu", {"-k", "product<float>", "c=zeros:512x512"}));
  const Scratch scratch;
  const auto sums = scratch.write("k.cu", R"(__global__ void k(const float* in, float* out, int n) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) atomicAdd(&out[blockIdx.x], in[i]);
  })");
  CHECK_FALSE(warns(sums, {"rand:1024", "zeros:4", "1024"}));
  const auto moved = scratch.write(
      "moved.cu", "__global__ void k(float* out, int n) { int i = blockIdx.x; if (i < n) { i /= 256; out[i] = 1; } }");
  CHECK_FALSE(warns(moved, {"zeros:4", "1024"}));
}

TEST_CASE("ptxas's warnings about speed are shown, are advice, and can be gated") {
  const Scratch scratch;
  const std::string file = "verdicts/serialised.cu";
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    check_contains(without_gpu({"compile", file, "-o", scratch / "k.cubin", "--compiler", compiler}).err,
                   {"Potential Performance Loss"});
  }
  without_gpu({"compile", file, "-o", scratch / "k.ptx"}).expect(0);
  without_gpu({"inspect", file}).expect(0, {"[performance_loss]", "serialized"});
  for (const std::string& input : {file, (scratch / "k.ptx").string()})
    without_gpu({"inspect", input, "--fail-on", "performance_loss"}).expect(1, {"serialized"});
  without_gpu({"inspect", scratch / "k.cubin", "--fail-on", "performance_loss"}).expect(2, {"its source"});
  without_gpu({"inspect", "verdicts/structs.cu", "--fail-on", "performance_loss"}).expect(0);
}

TEST_CASE("the peak follows the kernel's instructions") {
  const auto peak = [](const std::string& file, const Words& words) {
    return on_stand_in(
               joined({"bench", file, "--timer", "events", "--warm-cache", "--max-seconds", "0.01", "--json"}, words))
        .json()["throughput"];
  };
  const Json tensor = peak("verdicts/serialised.cu", {"zeros:512", "0", "0", "1"});
  CHECK_EQ(tensor["peak_precision"].text(), "FP16 tensor");
  CHECK_EQ(tensor["peak_gflop_s"].number(), doctest::Approx(132 * 2048 * 2 * 1.98));
  CHECK_EQ(peak("verdicts/long_sum.cu", {"-k", "product<double>", "n=16", "k=16"})["peak_precision"].text(), "FP64");
}

TEST_CASE_FIXTURE(MockNcu, "profile counts the writes that L2 still holds, and advises no reuse of what is read once") {
  const std::string page = raw_page({{dram, "45"},
                                     {"dram__bytes_read.sum", "40"},
                                     {"dram__bytes_write.sum", "0"},
                                     {load_sectors, "1"},
                                     {"lts__throughput.avg.pct_of_peak_sustained_elapsed", "95"},
                                     {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", "12"}});
  const Json result = profile(page, {"--json"}, {"SCRIBBLE=0:0:40"}).json();
  CHECK_EQ(result["counters"]["dram_percent_with_write_back"].number(), 90);
  CHECK_EQ(result["counters"]["tensor_percent"].number(), 12);
  CHECK_EQ(result["bottlenecks"].at(0)["kind"].text(), "dram_bandwidth");
  CHECK_FALSE(detail::contains(result["bottlenecks"].at(0)["remedy"].text(), "reuse"));
}

}  // namespace
}  // namespace cukload::test
