// `--against`, `--show-command` and the sanitizer's command, on the stand-in.

#include "harness/command/machines.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

constexpr std::string_view versions = R"(
__constant__ float gain;
__global__ void first(float* out, const float* in, int n) { out[0] = gain; }
namespace v2 { __global__ void reordered(int n, const float* in, float* out) {} }
__global__ void renamed(double* y, const double* x, long long count) {}
__global__ void extra(float* out, int n, int tile) {}
__global__ void integers(int* out) {}
template <int A, int B> __global__ void tiled(float* out, const float* in, int n) {}
)";

struct Versions {
  Scratch scratch;
  std::string file = scratch.write("it's a:b.cu", versions).string();

  [[nodiscard]] Words words(const Words& rest) const {
    return joined({"run", file, "-k", "first", "zeros:64", "rand:64", "64", "--grid", "2", "--block", "32"}, rest);
  }
};

/// All of a run's plan, and nothing that differs between two runs of it.
std::string plan_of(const Json& result) {
  std::string text = result["kernel"]["symbol"].text();
  for (const char* key : {"grid", "block", "shared_bytes"}) text += ' ' + result[key].dump();
  for (const Json& buffer : result["buffers"].items()) text += ' ' + buffer["name"].text() + buffer["first"].dump();
  return text;
}

TEST_CASE("against: references take the same inputs by name or position, and inherit the shape that they don't give") {
  const Versions source;
  const StandInOutcome outcome = on_stand_in(
      source.words({"--set", "gain=2", "--json", "--against", "v2::reordered", "--against", "renamed --grid n/16",
                    "--against", "extra tile=7 --block 8", "--against", source.file + ":tiled<1, 2>"}));
  INFO(outcome);
  const Json against = outcome.json(1)["against"];
  REQUIRE_EQ(outcome.launches.size(), 5);
  check_contains(outcome.launches[1], {"reordered", " 2,1,1 32,1,1 0 40000000 "});
  check_contains(outcome.launches[2], {"renamed", " 4,1,1 32,1,1 ", " 4000000000000000"});
  check_contains(outcome.launches[3], {"extra", " 2,1,1 8,1,1 ", " 40000000 07000000"});
  check_contains(outcome.launches[4], {"tiledILi1ELi2E"});
  CHECK_EQ(against.at(1)["inherited"].dump(), R"(["--block 32"])");
  check_contains(against.at(1)["notes"].dump(), {"x stands for in", "in is converted from f32 to f64"});
  CHECK_EQ(against.at(0)["agrees"].dump(), "null");
  check_contains(outcome.err, {"nothing was compared with v2::reordered"});
}

TEST_CASE("against: a buffer that either kernel changed is compared, and a difference exits 1") {
  const Versions source;
  const auto other = source.scratch.write("other.cu",
                                          "// cukload: --block 16\n"
                                          "__global__ void swapped(const float* in, float* out) {}\n");
  // The stand-in changes the buffer of each kernel's first parameter, which here is an input with another name.
  const auto renamed = source.scratch.write("same.cu", "__global__ void same(float* y, const float* x) {}\n");
  const Words scribble{"SCRIBBLE=0:3:1"};
  on_stand_in({"run", source.file, "-k", "first", "rand:64", "rand:64", "64", "--against", renamed}, scribble)
      .expect(0, {"agrees", "in out"});
  const StandInOutcome outcome = on_stand_in(source.words({"--against", other.string() + ":swapped"}), scribble);
  outcome.expect(1, {"first differs from ", "swapped in out, in"});
  REQUIRE_EQ(outcome.launches.size(), 2);
  check_contains(outcome.launches[1], {" 2,1,1 16,1,1 "});
}

TEST_CASE("against: a reference that doesn't fit is refused by name before anything runs") {
  const Versions source;
  const auto refuses = [&](const std::string& value, int status, std::string_view message) {
    const StandInOutcome outcome = on_stand_in(source.words({"--against", "renamed", "--against", value}));
    outcome.expect(status, {"--against ", message});
    CHECK(outcome.launches.empty());
  };
  refuses("extra n=1 --block 1", 2, "put tile=VALUE");
  refuses("integers", 2, "which holds f32");
  refuses("renamde", 2, "did you mean 'renamed'");
  refuses("--grid 4", 2, "begin with KERNEL");
  refuses("renamed --save y=y.npy", 2, "--save");
  refuses("missing.cu:ns::k", 1, "missing.cu");
  refuses(source.file, 2, "several kernels");
}

TEST_CASE("against: an overrun names the reference, and gives a sanitizer's command that runs as it is") {
  const Versions source;
  const StandInOutcome outcome = on_stand_in(
      {"run", source.file, "-k", "renamed", "zeros:64", "zeros:64", "64", "--timeout", "9", "--against", "first"},
      {"SCRIBBLE=0:256:4"});
  outcome.expect(1, {"in the reference first: kernel first wrote out of bounds", "compute-sanitizer"});
  const std::string command = outcome.err.substr(outcome.err.rfind("run:\n") + 5);
  check_contains(command, {" run --sanitize memcheck ", "--against first"});
  CHECK_FALSE(detail::contains(command, "--timeout"));
  pasted_on_stand_in(std::string(detail::trim(command)) + " --dry-run").expect(0);
}

TEST_CASE("show-command: the file's own checks stay in the command") {
  const Scratch scratch;
  const auto file = scratch.write("one.cu",
                                  "// cukload: out=zeros:1 --expect out=1\n"
                                  "__global__ void one(int* out) { *out = 1; }\n");
  CHECK(detail::contains(on_stand_in({"run", file, "--show-command", "--json"}).json()["command"].text(),
                         "--expect out=1"));
}

TEST_CASE("a macro may have a name that NVRTC's own header uses") {
  const Scratch scratch;
  const auto file = scratch.write("tile.cu", "static_assert(T == 64 && a == 2);\n__global__ void tile() {}\n");
  const Json inspected = run_cukload({"inspect", file, "-DT=64", "-Da=2", "--compiler", "nvrtc", "--json"}).json();
  CHECK_EQ(inspected["kernels"].at(0)["name"].text(), "tile");
}

TEST_CASE("show-command: the command and the comment each give the same plan, with nothing assumed") {
  const Versions source;
  const auto data = source.scratch.write("my $data's.npy", npy_file("<f4", 1, std::string("\0\0\x80\x3f", 4)));
  const Words words{"run",
                    source.file,
                    "-k",
                    "first",
                    "in=" + data.string(),
                    "--seed",
                    "5",
                    "--buffer",
                    "spare=i32:rand:4",
                    "--against",
                    source.file + ":tiled<1, 2>",
                    "--json"};
  const std::string plan = plan_of(on_stand_in(words).json(1));
  const StandInOutcome shown = on_stand_in(joined(words, {"--show-command"}));
  INFO(shown);
  CHECK(shown.launches.empty());

  const Json pasted = pasted_on_stand_in(shown.json()["command"].text() + " --json").json(1);
  CHECK_EQ(plan_of(pasted), plan);
  CHECK_EQ(pasted["assumptions"].dump(), "[]");
  CHECK_EQ(pasted["against"].at(0)["inherited"].dump(), "[]");

  const auto kept = source.scratch.write("kept.cu", shown.json()["comment"].text() + std::string(versions));
  const Json commented = on_stand_in({"run", kept, "--json"}).json();
  CHECK_EQ(plan_of(commented), plan);
  CHECK_EQ(commented["assumptions"].dump(), "[]");
}

}  // namespace
}  // namespace cukload::test
