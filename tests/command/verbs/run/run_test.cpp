// `cukload run` on the stand-in: what reaches the driver, and what is made of a kernel's effects.

#include "harness/command/machines.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <set>

namespace cukload::test {
namespace {

Words put(const Words& rest = {}) { return joined({"run", "today.ptx", "i32:zeros:10"}, rest); }

/// Checks that the command succeeded with one launch, and returns that.
std::string only_launch(const StandInOutcome& outcome) {
  INFO(outcome);
  CHECK_EQ(outcome.status, 0);
  REQUIRE_EQ(outcome.launches.size(), 1);
  return outcome.launches.front();
}

TEST_CASE("vadd needs no arguments, runs once, and accounts for its time") {
  const StandInOutcome outcome = on_stand_in({"run", project_file("kernels/vadd.cu"), "--json"});
  INFO(outcome);
  check_contains(only_launch(outcome), {"vadd", " 4096,1,1 256,1,1 0 ", " 00001000"});
  const Json result = outcome.json();
  CHECK_EQ(result["kernel"]["name"].text(), "vadd");
  CHECK_EQ(result["launched"].dump(), "true");
  CHECK_EQ(result["grid"].dump(), "[4096,1,1]");
  CHECK_FALSE(result["assumptions"].items().empty());
  CHECK_EQ(result["buffers"].named("c")["count"].dump(), "1048576");
  CHECK_EQ(result["buffers"].named("c")["changed"].dump(), "0");

  std::set<std::string> phases;
  for (const Json& cost : result["costs"].items()) {
    phases.insert(cost["phase"].text());
    CHECK_GE(cost["start_ms"].number(), 0);
    CHECK_GE(cost["ms"].number(), 0);
  }
  for (const char* phase : {"driver_init", "context", "compile", "module_load", "resolve", "allocate", "upload",
                            "first_launch", "first_wait", "download"}) {
    CHECK_MESSAGE(phases.contains(phase), std::string_view(phase));
  }
}

TEST_CASE("every shipped kernel launches with no arguments, in plain text") {
  for (const char* folder : {"kernels", "ptx"}) {
    for (const auto& entry : std::filesystem::directory_iterator(project_file(folder))) {
      const StandInOutcome outcome = on_stand_in({"run", entry.path()});
      CHECK_FALSE(outcome.launches.empty());
      outcome.expect(0, {"module_load", "first_launch"});
      CHECK_FALSE(detail::contains(outcome.out + outcome.err, "\x1b"));
    }
  }
}

TEST_CASE("arguments reach the driver as typed") {
  const std::string launch =
      only_launch(on_stand_in({"run", "arguments.cu", "-k", "width", "1", "i64:10,i64:50", "null", "-2", "--grid",
                               "2,3", "--block", "4,5,6", "--shared", "64K"}));
  CHECK_EQ(launch, "width 2,3,1 4,5,6 65536 01 0a000000000000003200000000000000 0000000000000000 feff");
}

TEST_CASE("a template is instantiated by naming it") {
  check_contains(only_launch(on_stand_in({"run", "names.cu", "-k", "fill<int,7>", "zeros:1"})), {"_Z4fillIiLi7EE"});
}

TEST_CASE("zero items succeed and launch nothing") {
  const StandInOutcome outcome = on_stand_in({"run", "launch_bounds.cu", "n=0", "--json"});
  CHECK_EQ(outcome.json()["launched"].dump(), "false");
  CHECK(outcome.launches.empty());
}

TEST_CASE("the device that is chosen decides the target") {
  const Words words{"run", "bom_crlf.cu", "--device", "1", "--json"};
  CHECK_EQ(on_stand_in(words, {"DEVICES=sm_90,sm_86"}).json()["kernel"]["arch"].text(), "sm_86");
}

TEST_CASE("a changed buffer is summarised") {
  const StandInOutcome outcome = on_stand_in(put({"--json", "--print", "arg0"}), {"SCRIBBLE=0:32:8"});
  INFO(outcome);
  const Json buffer = outcome.json()["buffers"].at(0);
  CHECK_EQ(buffer["type"].text(), "i32");
  CHECK_EQ(buffer["changed"].dump(), "2");
  CHECK_EQ(buffer["first"].dump(), "[0,0,0,0,0,0,0,0]");
  CHECK_EQ(buffer["values"].dump(), "[0,0,0,0,0,0,0,0,-1,-1]");
  CHECK_EQ(buffer["min"].dump(), "-1");
  CHECK_EQ(buffer["max"].dump(), "0");
}

TEST_CASE("numbers that aren't finite are strings in JSON") {
  const Json buffer = on_stand_in({"run", "today.ptx", "f32:1,inf,nan,-inf", "--json"}).json()["buffers"].at(0);
  CHECK_EQ(buffer["first"].dump(), R"([1,"inf","nan","-inf"])");
  CHECK_EQ(buffer["nans"].dump(), "1");
}

TEST_CASE("a write past either end of a buffer fails, naming the buffer") {
  const Words words{"run", "overrun.cu", "out=zeros:1000", "n=1000"};
  on_stand_in(words, {"SCRIBBLE=0:4000:4"}).expect(1, {"4 bytes", "past the end", "out"});
  on_stand_in(words, {"SCRIBBLE=0:-8:8"}).expect(1, {"8 bytes", "before the start", "out"});
  on_stand_in(words, {"SCRIBBLE=0:0:4000"}).expect(0);
}

TEST_CASE("a fault fails, naming the kernel") {
  on_stand_in(put(), {"FAULT=719"}).expect(1, {"put", "CUDA_ERROR_LAUNCH_FAILED"});
  CHECK_EQ(on_stand_in(put({"--json"}), {"FAULT=700"}).json(1)["error"]["code"].text(), "kernel_fault");
}

TEST_CASE("too little memory fails before any launch") {
  const StandInOutcome outcome = on_stand_in(put({"--json"}), {"FAIL=cuMemAlloc:2"});
  CHECK_NE(outcome.status, 0);
  CHECK_EQ(outcome.json(outcome.status)["error"]["code"].text(), "out_of_memory");
  CHECK(outcome.launches.empty());
}

TEST_CASE("a time-out ends a kernel that runs on") {
  on_stand_in(put({"--timeout", "0.1"}), {"WAIT=60"}).expect(1, {"put", "0.1"});
  const Json result = on_stand_in(put({"--timeout", "0.1", "--json"}), {"WAIT=60"}).json(1);
  CHECK_EQ(result["error"]["code"].text(), "timed_out");
  only_launch(on_stand_in(put({"--timeout", "600"})));
}

TEST_CASE("a kernel's printf is shown, and in JSON is only a string") {
  on_stand_in(put(), {"PRINT=hello {0} %s\n"}).expect(0, {"hello {0} %s\n"});
  CHECK_EQ(on_stand_in(put({"--json"}), {"PRINT=\"}\n"}).json()["output"].text(), "\"}\n");
}

TEST_CASE("each repeat starts from the same inputs") {
  // A scribble inverts, so one that met an earlier one's work would undo it.
  for (const std::size_t repeats : {3U, 4U}) {
    const StandInOutcome outcome =
        on_stand_in(put({"--repeat", std::to_string(repeats), "--json"}), {"SCRIBBLE=0:0:4"});
    CHECK_EQ(outcome.json()["buffers"].at(0)["first"].at(0).dump(), "-1");
    CHECK_EQ(outcome.launches.size(), repeats + 1);
  }
}

TEST_CASE("a global is set and printed") {
  const Json result =
      on_stand_in({"run", "globals.cu", "zeros:1", "--set", "step=9", "--print", "step", "--json"}).json();
  CHECK_EQ(result["buffers"].named("step")["values"].dump(), "[9]");
}

TEST_CASE("a .npy file of another type is converted with a note, and saved") {
  const Scratch scratch;
  const auto in = scratch.write("in.npy", npy_file(">i2", 2, "\1\2\377\376"));
  const Json result = on_stand_in({"run", "arguments.cu", "-k", "gain", "out=" + in.string(), "--save",
                                   "out=" + (scratch / "out.npy").string(), "--json"})
                          .json();
  check_contains(result["notes"].dump(), {"f32"});
  CHECK(read_npy_floats(scratch / "out.npy") == std::vector{258.0F, -2.0F});
}

TEST_CASE("a failed run leaves a file that --save names as it was") {
  const Scratch scratch;
  const auto old = scratch.write("out.npy", "earlier results");
  on_stand_in(put({"--save", "arg0=" + old.string()}), {"FAULT=719"}).expect(1);
  CHECK_EQ(detail::read_file(old), "earlier results");
}

TEST_CASE("a file's comment gives defaults, and the command line wins") {
  const Scratch scratch;
  const auto file = scratch.write("two.cu",
                                  "// cukload: -k second a=5 b=6 --grid 3 --block 7\r\n"
                                  "extern \"C\" __global__ void first() {}\r\n"
                                  "extern \"C\" __global__ void second(char a, char b) {}\r\n");
  CHECK_EQ(only_launch(on_stand_in({"run", file})), "second 3,1,1 7,1,1 0 05 06");
  CHECK_EQ(only_launch(on_stand_in({"run", file, "b=9", "--block", "2"})), "second 3,1,1 2,1,1 0 05 09");
  check_contains(only_launch(on_stand_in({"run", file, "-k", "first"})), {"first "});
}

TEST_CASE("a file's comment can't write a file") {
  const Scratch scratch;
  const auto target = scratch / "written.npy";
  const auto file =
      scratch.write("k.cu", "// cukload: --save out=" + target.string() + "\n__global__ void k(int* out) {}\n");
  const StandInOutcome outcome = on_stand_in({"run", file});
  INFO(outcome);
  CHECK_NE(outcome.status, 0);
  check_contains(outcome.err, {"--save", "k.cu"});
  CHECK(outcome.launches.empty());
  CHECK_FALSE(std::filesystem::exists(target));
}

TEST_CASE("several kernels are listed with commands that work when pasted") {
  const Scratch scratch;
  const auto file = scratch.write("it's $many kernels.cu",
                                  "__global__ void twin(int* out) {}\n"
                                  "__global__ void twin(float* out) {}\n"
                                  "namespace geo { __global__ void nested(int* out, int n) {} }\n"
                                  "template <class T, int N> __global__ void fill(T* out) {}\n"
                                  "template __global__ void fill<int, 7>(int*);\n");
  const StandInOutcome listing = on_stand_in({"run", file});
  INFO(listing);
  CHECK_EQ(listing.status, 2);
  const std::string printed = listing.out + listing.err;
  std::set<std::string> symbols;
  for (const std::string_view line : detail::split(printed, '\n')) {
    const std::size_t start = line.find("cukload run ");
    if (start == std::string_view::npos) continue;
    const std::string launch = only_launch(pasted_on_stand_in(std::string(line.substr(start))));
    symbols.insert(launch.substr(0, launch.find(' ')));
  }
  CHECK_EQ(symbols.size(), 4);
}

}  // namespace
}  // namespace cukload::test
