// `--expect` and the share of a buffer that was written, on the stand-in, which leaves buffers as it finds them.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

Words with(const std::string& buffer, const Words& rest) { return joined({"run", "today.ptx", buffer}, rest); }

TEST_CASE("a buffer is compared with a number, a list, a generator or another buffer") {
  on_stand_in(with("f32:full:4:0.1", {"--expect", "arg0=0.1", "--rtol", "0", "--atol", "0"})).expect(0, {"passed"});
  on_stand_in(with("i32:iota:2x2", {"--expect", "arg0=0,1,2,3", "--expect", "arg0=iota:4"})).expect(0);
  on_stand_in(with("i32:1,2", {"--buffer", "r=f64:1,2", "--expect", "arg0=@r"})).expect(0);
  on_stand_in(with("i32:1,2", {"--buffer", "r=f64:1,2.5", "--expect", "arg0=@r"})).expect(1, {"1 of 2"});
}

TEST_CASE("an expected value may hold expressions") {
  const Words words{
      "run", project_file("kernels/vadd.cu"), "n=4", "a=full:4:0.25", "b=iota:4", "--expect", "b=iota:n", "--expect"};
  on_stand_in(joined(words, {"a=1/n"})).expect(0);
  on_stand_in(joined(words, {"a=n"})).expect(1, {"4 of 4"});
  on_stand_in(joined(words, {"a=n/m"})).expect(2, {"--expect for a", "n/m"});
}

TEST_CASE("an unmet check fails after the report and the saving") {
  const Scratch scratch;
  const Words words =
      with("f32:iota:2x3", {"--expect", "arg0=0,1,2.5,3,9,5", "--save", "arg0=" + (scratch / "a.npy").string()});
  const StandInOutcome outcome = on_stand_in(words);
  outcome.expect(1, {"dst", "2 of 6"});
  check_contains(outcome.out, {"dst[1, 1] (index 4) is 4, expected 9", "first_launch"});
  CHECK_EQ(outcome.launches.size(), 1);
  CHECK_EQ(read_npy_floats(scratch / "a.npy").size(), 6);

  const Json result = on_stand_in(joined(words, {"--json"})).json(1);
  CHECK_EQ(result["error"]["code"].text(), "check_failed");
  CHECK_EQ(result["checks"].at(0)["mismatches"].dump(), "2");
  CHECK_EQ(result["checks"].at(0)["worst"]["coordinates"].dump(), "[1,1]");
}

TEST_CASE("a file in a wider type isn't rounded into passing") {
  const Scratch scratch;
  const double wide = 16777217;
  const auto file = scratch.write("wide.npy", npy_file("<f8", 1, {reinterpret_cast<const char*>(&wide), sizeof wide}));
  const Words words = with("f32:16777216,", {"--expect", "arg0=" + file.string()});
  on_stand_in(words).expect(0);
  on_stand_in(joined(words, {"--rtol", "0"})).expect(1);
  on_stand_in(joined(words, {"--atol", "arg0=1", "--atol", "0", "--rtol", "0"})).expect(0);
}

TEST_CASE("a check that can't be made is refused without a launch") {
  const auto refuses = [](const Words& rest, std::string_view part) {
    without_gpu(with("i32:zeros:2x3", joined(rest, {"--dry-run"}))).expect(2, {part});
  };
  refuses({"--expect", "arg0=1,2"}, "6 numbers");
  refuses({"--expect", "arg0=1,"}, "6 numbers");
  refuses({"--expect", "arg0=iota:3x2"}, "shape 2x3");
  refuses({"--expect", "arg0=2.5"}, "2.5");
  refuses({"--expect", "arg0=@nothing"}, "has dst");
  refuses({"--expect", "nothing=1"}, "nothing");
  refuses({"--expect", "arg0=0", "--rtol", "nothing=1"}, "nothing");
  refuses({"--expect", "arg0=0", "--atol", "-1"}, "negative");
}

TEST_CASE("a check that zeros would pass is warned of") {
  const StandInOutcome outcome = on_stand_in(with("f32:zeros:4", {"--expect", "arg0=1e-7", "--atol", "1e-5"}));
  outcome.expect(0);
  check_contains(outcome.err, {"all-zero dst would have passed"});
}

TEST_CASE("a global is checked, and a file's comment only for its own inputs") {
  const Scratch scratch;
  const auto file = scratch.write("k.cu",
                                  "// cukload: out=ones:4 --expect out=2\n"
                                  "__device__ int total[2];\n"
                                  "__global__ void k(float* out) { out[0] = total[0]++; }\n");
  on_stand_in({"run", file}).expect(1, {"4 of 4"});
  on_stand_in({"run", file, "--expect", "out=1"}).expect(0);
  const StandInOutcome retyped =
      on_stand_in({"run", file, "out=ones:8", "--set", "total=3,4", "--expect", "i32:total=3,4"});
  retyped.expect(0, {"total matches"});
  check_contains(retyped.err, {"the file's --expect isn't checked"});
}

TEST_CASE("an output that is only partly written stands out") {
  const Words words{"run", project_file("kernels/vadd.cu"), "n=1024", "--grid", "1", "--block", "32"};
  const StandInOutcome outcome = on_stand_in(words, {"SCRIBBLE=2:0:128"});
  outcome.expect(0, {"32 changed (3.1%)", "from [32] to the end"});
  check_contains(outcome.err, {"warning", "grid 1, block 32"});

  const Json c =
      on_stand_in(joined(words, {"--json", "--print", "c"}), {"SCRIBBLE=2:0:128"}).json()["buffers"].named("c");
  CHECK_EQ(c["written"].dump(), "null");
  CHECK_EQ(c["share"].number(), 0.03125);
  CHECK_EQ(c["gap"]["start"].dump(), "32");
  CHECK_EQ(c["changed"].dump(), "32");
  CHECK_EQ(c["values"].at(32).dump(), "0");
}

TEST_CASE("of a buffer that was given, only what changed is known") {
  const Words words = with("f32:zeros:32x32", {"--block", "32", "--grid"});
  const StandInOutcome small = on_stand_in(joined(words, {"1"}), {"SCRIBBLE=0:0:128"});
  small.expect(0, {"32 changed (3.1%)", "from [1, 0] (index 32) to the end"});
  check_contains(small.err, {"launch shape"});
  check_contains(on_stand_in(joined(words, {"32"}), {"SCRIBBLE=0:0:128"}).err, {"launch shape"});

  const StandInOutcome in_place =
      on_stand_in(with("f32:iota:1024", {"--block", "32", "--grid", "32"}), {"SCRIBBLE=0:0:128"});
  in_place.expect(0, {"32 changed (3.1%)"});
  CHECK_FALSE(detail::contains(in_place.err, "launch shape"));
}

TEST_CASE("a reduction's one number doesn't look like a wrong grid") {
  const StandInOutcome outcome = on_stand_in({"run", project_file("kernels/vadd.cu"), "n=1024"}, {"SCRIBBLE=2:0:4"});
  outcome.expect(0, {"1 changed"});
  CHECK_FALSE(detail::contains(outcome.err, "launch shape"));
}

}  // namespace
}  // namespace cukload::test
