// `bench` on a real GPU. How close its times come to an independent reading is a benchmark's job.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view bench_kernels = R"(
__device__ int launches;
__global__ void once(int* state) {
  if (state[0]++ != 0 || launches++ != 0) __trap();
}
__global__ void spin(int* out, long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {}
  *out = 1;
}
__global__ void talk() { printf("hello\n"); }
)";

struct Bench {
  Scratch scratch;
  std::string file = scratch.write("bench.cu", bench_kernels).string();

  [[nodiscard]] Outcome run(const Words& words) const {
    return run_cukload(joined({"bench", file, "--grid", "1", "--block", "1", "--max-seconds", "0.2", "--json"}, words));
  }
};

TEST_CASE("bench: no launch sees what an earlier one wrote, under either timer") {
  const Bench bench;
  for (const char* timer : {"auto", "events"}) {
    const Outcome outcome = bench.run({"-k", "once", "state=0,0", "--timer", timer});
    INFO(outcome);
    const Json result = outcome.json();
    CHECK_GE(result["kernel_us"]["count"].number(), 3);
    CHECK_EQ(result["batch"]["launches"].number(), 50);
    const Json stages = result["stages_us"];
    if (result["timer"].text() == "cupti") {
      CHECK_LE(stages["queued"].number(), stages["submitted"].number());
      CHECK_LT(stages["started"].number(), stages["ended"].number());
    } else {
      CHECK_EQ(stages["started"].dump(), "null");
    }
  }
}

TEST_CASE("bench: a kernel's printf comes once, and leaves the JSON whole") {
  const Outcome outcome = Bench().run({"-k", "talk"});
  INFO(outcome);
  CHECK_EQ(outcome.json()["output"].text(), "hello\n");
}

TEST_CASE("bench: a kernel that spins a hundred times as long loses to its reference and to its baseline") {
  const Bench bench;
  const std::string saved = (bench.scratch / "short.json").string();
  bench.run({"-k", "spin", "zeros:1", "cycles=10000", "--save-result", saved}).expect(0);
  const Outcome outcome = bench.run({"-k", "spin", "zeros:1", "cycles=1000000", "--against", "spin cycles=10000",
                                     "--baseline", saved, "--fail-if-slower", "100"});
  INFO(outcome);
  const Json result = outcome.json(1);
  CHECK_EQ(result["against"].at(0)["agrees"].dump(), "true");
  CHECK_LT(result["timed_against"].at(0)["ratio_high"].number(), 1);
  CHECK_EQ(result["baseline"]["verdict"].text(), "slower");
}

TEST_CASE("bench: vadd is bound by memory, and the measured copy stays under the peak") {
  const Outcome outcome = run_cukload({"bench", project_file("kernels/vadd.cu"), "n=16M", "--flops", "n",
                                       "--max-seconds", "0.2", "--transfers", "--json"});
  INFO(outcome);
  const Json result = outcome.json();
  const Json rates = result["throughput"];
  CHECK_EQ(rates["bound"].text(), "memory");
  CHECK_LT(rates["copy_gb_s"].number(), rates["peak_gb_s"].number());
  CHECK_EQ(result["transfers"].items().size(), 6);
}

}  // namespace
}  // namespace cukload::test
