// `--then` and `--vary`, on the stand-in.

#include "harness/command/machines.hpp"
#include "harness/command/mock_ncu.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

struct Pipeline {
  Scratch scratch;
  std::string file = scratch.write("steps.cu", R"(
struct Range { int low; int high; };
__device__ int counter;
extern "C" __global__ void first(const float* x, float* y, float* sums, int n) {}
extern "C" __global__ void second(const float* sums, float* z, int n, float gain) {}
extern "C" __global__ void whole(const float* x, float* z, int n) {}
extern "C" __global__ void bounded(float* y, Range range) {}
template <class T> __global__ void clear(T* y) {}
)");

  [[nodiscard]] StandInOutcome run(const Words& words, const Words& settings = {}, const char* verb = "run") const {
    return on_stand_in(joined({verb, file, "-k", "first", "n=64"}, words), settings);
  }
};

std::string arguments_in(const Json& step) {
  Words words;
  for (const Json& each : step["arguments"].items()) words.push_back(each["name"].text() + '=' + each["value"].text());
  return detail::join(words, " ");
}

std::string parameter_of(const std::string& launch, std::size_t index) {
  return std::string(detail::split(launch, ' ').at(4 + index));
}

TEST_CASE_FIXTURE(Pipeline, "then: a name keeps its first meaning, for buffers, numbers and expressions") {
  const StandInOutcome outcome =
      run({"gain=3", "--buffer", "top=f32:zeros:1", "--then",
           "first x=@sums y=@sums sums=@top n=cdiv(n,16) --grid n --block 1", "--then", "second", "--json"});
  const Json steps = outcome.json()["steps"];
  CHECK_EQ(steps.at(1)["grid"].dump(), "[4,1,1]");
  CHECK_EQ(arguments_in(steps.at(2)), "sums=@sums z=zeros:64 n=64 gain=3");
  REQUIRE_EQ(outcome.launches.size(), 3);
  const std::string sums = parameter_of(outcome.launches[0], 2);
  CHECK_EQ(parameter_of(outcome.launches[1], 0), sums);
  CHECK_EQ(parameter_of(outcome.launches[1], 1), sums);
  CHECK_NE(parameter_of(outcome.launches[1], 2), sums);
  CHECK_EQ(parameter_of(outcome.launches[2], 0), sums);

  const Json structs =
      run({"--then", "bounded range=1,9", "--then", "bounded", "--then", "bounded range.low=2", "--json"})
          .json()["steps"];
  CHECK_EQ(arguments_in(structs.at(2)), arguments_in(structs.at(1)));
  check_contains(arguments_in(structs.at(3)), {"2", "9"});
}

TEST_CASE_FIXTURE(Pipeline, "then: a step may be a template's instance, or come from another file") {
  const auto other = scratch.write("other file.cu", "__device__ int tally;\n__global__ void last(float* y, int n) {}");
  const Json result = run({"--then", "clear<float>", "--then", other.string() + ":last --set tally=5", "--expect",
                           "tally=5", "--print", "counter", "--json"})
                          .json();
  CHECK_EQ(result["steps"].at(1)["kernel"]["name"].text(), "clear<float>");
  CHECK_EQ(arguments_in(result["steps"].at(2)), "y=@y n=64");
  run({"--then", other.string(), "--save", "y=" + other.string()}).expect(2);
}

TEST_CASE_FIXTURE(Pipeline, "then: an error names its step") {
  run({"--then", "second --block 2048"}).expect(2, {"step 2 (second)"});
  run({"--then", "second gian=2"}).expect(2, {"step 2 (second)", "gain"});
  run({"--then", "secnod"}).expect(2, {"step 2 (secnod)", "second"});
  run({"--then", "second -DX=1"}).expect(2, {"outside the quotes"});
  run({"--then", "second"}, {"FAULT=700"}).expect(1, {"in step 1 (first)"});
  // Only the second kernel's first parameter is a buffer of four numbers.
  run({"sums=zeros:4", "--then", "second"}, {"SCRIBBLE=0:16:4"})
      .expect(1, {"step 2 (second) wrote out of bounds", "of sums"});
  run({"--then", "second", "--timeout", "0.05"}, {"WAIT=2"}).expect(1, {"step 1 (first) timed out"});
}

TEST_CASE("then: a comment's steps run unless the command has its own") {
  const Words scan{"run", project_file("kernels/scan.cu"), "n=1025"};
  CHECK_EQ(on_stand_in(scan).launches.size(), 3);
  CHECK_EQ(on_stand_in(joined(scan, {"--then", ""})).launches.size(), 1);
  CHECK_EQ(on_stand_in(joined(scan, {"--then", "add_offsets"})).launches.size(), 2);
  on_stand_in(joined(scan, {"-k", "_Z11scan_blocksPKiPiS1_i"})).expect(2, {"--then ''"});

  const Json shown = on_stand_in(joined(scan, {"--show-command", "--json"})).json();
  const StandInOutcome pasted = pasted_on_stand_in(shown["command"].text() + " --json");
  CHECK_EQ(arguments_in(pasted.json()["steps"].at(1)), "totals=@totals count=2");
}

TEST_CASE_FIXTURE(Pipeline, "then: a reference may have steps, and gets each input by name") {
  const Json one = run({"--then", "second", "--against", "whole", "--dry-run", "--json"}).json()["against"].at(0);
  CHECK_EQ(arguments_in(one), "x=rand:64 z=zeros:64 n=64");
  const Json two = on_stand_in({"run", file, "-k", "whole", "n=64", "--against",
                                "first --block 32 --then second gain=2", "--dry-run", "--json"})
                       .json()["against"]
                       .at(0);
  CHECK_EQ(two["name"].text(), "first, then second");
  CHECK_EQ(arguments_in(two["steps"].at(1)), "sums=@sums z=zeros:64 n=64 gain=2");
}

TEST_CASE_FIXTURE(Pipeline, "then: bench times each step and the graph, and profile reads each step's counters") {
  const Json timed =
      run({"--then", "second", "--timer", "events", "--max-seconds", "0.01", "--json"}, {}, "bench").json();
  CHECK_GT(timed["step_us"].at(1)["count"].number(), 0);
  CHECK_GT(timed["graph_us"]["count"].number(), 0);

  const MockNcu ncu;
  const std::string page = MockNcu::raw_page({}) + MockNcu::raw_page({{MockNcu::dram, "90.00"}});
  const Json profiled = ncu.profile(page, {"--then", "today.ptx @arg0", "--json"}).json();
  CHECK_EQ(profiled["step_counters"].at(1)["bottlenecks"].at(0)["kind"].text(), "dram_bandwidth");
  check_contains(ncu.words(), {"regex:^(", "--launch-count 2"});
}

TEST_CASE("vary: a name is an argument, a macro or part of a formula, and never idle") {
  const Scratch scratch;
  const auto file =
      scratch.write("k.cu", "__global__ void __launch_bounds__(2 * HALF) k(float* x, int n) { int size = n; }");
  const Json result = on_stand_in({"run", file, "--vary", "n=1,33", "--vary", "HALF=16,32", "--vary", "extra=1",
                                   "x=zeros:n+extra", "--where", "n>1 || HALF==16", "--json"})
                          .json();
  REQUIRE_EQ(result["variants"].items().size(), 3);
  const Json last = result["variants"].named("n=33 HALF=32 extra=1");
  CHECK_EQ(arguments_in(last), "x=zeros:34 n=33");
  CHECK_EQ(last["kernel"]["max_threads"].number(), 64);
  CHECK_EQ(last["verdict"].text(), "unchecked");

  on_stand_in({"run", file, "-DHALF=1", "--vary", "m=1,2"}).expect(2, {"no parameter 'm'"});
  on_stand_in({"run", file, "-DHALF=1", "n=1", "--vary", "n=1,2"}).expect(2, {"both"});
  on_stand_in({"run", file, "--vary", "n=1,2", "--save", "x=x.npy"}).expect(2, {"--save is for a single run"});
}

TEST_CASE("vary: every combination is tried, after a wrong result, a fault or a hang too") {
  const Words vadd{"run", project_file("kernels/vadd.cu"), "--vary", "n=1,33,1025", "--json"};
  const auto verdicts = [](const StandInOutcome& outcome) {
    Words all;
    for (const Json& each : outcome.json(1)["variants"].items()) all.push_back(each["verdict"].text());
    return detail::join(all, ",");
  };
  CHECK_EQ(verdicts(on_stand_in(joined(vadd, {"c=ones:n", "--expect", "c=n"}))), "passed,wrong,wrong");
  CHECK_EQ(verdicts(on_stand_in(vadd, {"SCRIBBLE=2:132:4"})), "faulted,faulted,unchecked");
  const StandInOutcome faults = on_stand_in(vadd, {"FAULT=700"});
  CHECK_EQ(verdicts(faults), "faulted,faulted,faulted");
  CHECK_EQ(faults.launches.size(), 3);
  CHECK_EQ(verdicts(on_stand_in(joined(vadd, {"--timeout", "0.05"}), {"WAIT=3"})), "timed out,timed out,timed out");
}

}  // namespace
}  // namespace cukload::test
