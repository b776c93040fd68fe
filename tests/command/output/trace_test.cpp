// `--trace` on the stand-in, which has host phases alone.

#include "harness/command/machines.hpp"
#include "support/os/file.hpp"

#include <map>

namespace cukload::test {
namespace {

/// How often each slice occurs. Checks that each lies on a named lane, after the one before it.
std::map<std::string, int> slices_of(const std::filesystem::path& file) {
  const Json trace(detail::read_file(file));
  CHECK_EQ(trace["format"].dump(), "1");
  std::map<std::string, int> counts;
  std::map<std::string, double> lane_ends;
  for (const Json& event : trace["traceEvents"].items()) {
    const std::string lane = event["tid"].dump();
    if (event["name"].text() == "thread_name") lane_ends[lane] = 0;
    if (event["ph"].text() != "X") continue;
    ++counts[event["name"].text()];
    REQUIRE(lane_ends.contains(lane));
    CHECK_GE(event["ts"].number() + 1e-4, lane_ends[lane]);
    lane_ends[lane] = event["ts"].number() + event["dur"].number();
  }
  return counts;
}

TEST_CASE("a trace holds each phase once, on lanes where none overlap") {
  const Scratch scratch;
  const auto file = scratch / "a \"trace\".json";
  on_stand_in({"run", project_file("kernels/vadd.cu"), "--trace", file}).expect(0);
  auto counts = slices_of(file);
  for (const std::string phase : {"driver_init", "context", "compile", "upload", "first_launch", "download"}) {
    INFO(phase);
    CHECK_EQ(counts[phase], 1);
  }
}

TEST_CASE("a trace shows how far a failed run came") {
  const Scratch scratch;
  on_stand_in({"run", "today.ptx", "i32:zeros:10", "--trace", scratch / "fault.json"}, {"FAULT=700"}).expect(1);
  CHECK(slices_of(scratch / "fault.json").contains("upload"));
  on_stand_in({"run", project_file("kernels/vadd.cu"), "nothing=1", "--trace", scratch / "misfit.json"}).expect(2);
  CHECK(slices_of(scratch / "misfit.json").contains("compile"));
}

TEST_CASE("a trace that can't be written, or would replace the source, is refused before the work") {
  const Scratch scratch;
  const StandInOutcome outcome = on_stand_in({"run", "today.ptx", "i32:zeros:10", "--trace", scratch / "no/t.json"});
  outcome.expect(1, {"can't write", "no/t.json"});
  CHECK(outcome.launches.empty());

  const std::string code = "__global__ void k() {}";
  const auto source = scratch.write("k.cu", code);
  on_stand_in({"run", source, "--trace", source}).expect(2, {"overwrit"});
  CHECK_EQ(detail::read_file(source), code);
}

TEST_CASE("neither a trace nor a saved result replaces a header or an array") {
  const Scratch scratch;
  const auto source = scratch.write("k.cu", "#include \"k.cuh\"\n__global__ void k(char* in) {}");
  const auto header = scratch.write("k.cuh", "// kept");
  const auto data = scratch.write("in.bin", "// kept");
  for (const auto& input : {header, data}) {
    on_stand_in({"run", source, data, "--trace", input}).expect(2, {"overwrit"});
    on_stand_in({"bench", source, data, "--save-result", input}).expect(2, {"overwrit"});
    CHECK_EQ(detail::read_file(input), "// kept");
  }
}

}  // namespace
}  // namespace cukload::test
