// `bench` on the stand-in, whose times mean nothing: these check the flow, the sums and the refusals.

#include "harness/command/machines.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::test {
namespace {

constexpr std::string_view kernels = R"(
__global__ void scale(const float* in, int n, float* out) {}
__global__ void other(const float* in, int n, float* out) {}
__global__ void wide(const double* in, int n, double* out) {}
)";

struct Bench {
  Scratch scratch;
  std::string file = scratch.write("scale.cu", kernels).string();

  [[nodiscard]] Words words(const Words& rest, const char* kernel = "scale") const {
    return joined({"bench", file, "-k", kernel, "rand:64", "64", "zeros:64", "--grid", "2", "--block", "32", "--timer",
                   "events", "--warm-cache", "--max-seconds", "0.05"},
                  rest);
  }

  [[nodiscard]] std::string baseline(std::string_view samples, int format = 1) const {
    const std::string text = fmt::format(
        "\xEF\xBB\xBF{{\"format\": {}, \"kind\": \"cukload bench result\", \"source_sha256\": \"0\",\r\n"
        "\"options\": {{}}, \"environment\": {{\"gpu\": \"Another GPU\"}}, \"samples_us\": [{}]}}",
        format, samples);
    return scratch.write("baseline.json", text).string();
  }
};

/// Gives each kernel something to do, so that it takes time. The timer's own have no pointer there.
Words scribbles() { return {"SCRIBBLE=2:0:255"}; }

TEST_CASE("bench: the JSON has run's keys, the distribution, and rates that follow from it") {
  const Bench bench;
  const StandInOutcome outcome = on_stand_in(bench.words({"--json", "--flops", "2*n"}), scribbles());
  INFO(outcome);
  const Json result = outcome.json();
  for (const char* key : {"kernel", "compiler", "cache", "costs", "stages_us", "throttling"}) CHECK(result.has(key));
  CHECK_EQ(result["timer"].text(), "events");

  const Json us = result["kernel_us"];
  const double count = us["count"].number();
  CHECK_LE(us["min"].number(), us["p50"].number());
  CHECK_LE(us["p50"].number(), us["max"].number());
  CHECK_EQ(us["p95"].dump() != "null", count >= 20);
  CHECK_EQ(us["p99"].dump() != "null", count >= 100);
  double binned = 0;
  for (const Json& bin : us["histogram"].items()) binned += bin["count"].number();
  CHECK_EQ(binned, count);

  CHECK_EQ(result["work"].dump(), R"({"bytes":512.0,"bytes_assumed":true,"flops":128.0,"intensity":0.25})");
  const Json rates = result["throughput"];
  CHECK_EQ(rates["gb_s"].number(), doctest::Approx(0.512 / us["p50"].number()));
  CHECK_EQ(rates["peak_gb_s"].number(), doctest::Approx(3352.32));
  CHECK_EQ(rates["peak_gflop_s"].number(), doctest::Approx(132 * 128 * 2 * 1.98));
  CHECK_EQ(rates["bound"].text(), "memory");
}

TEST_CASE("bench: the peak follows the buffers' type, unless it is given") {
  const Bench bench;
  const Json wide = on_stand_in(bench.words({"--json", "--flops", "1e12"}, "wide"), scribbles()).json()["throughput"];
  CHECK_EQ(wide["peak_precision"].text(), "FP64");
  CHECK_EQ(wide["bound"].text(), "compute");
  const Json given = on_stand_in(bench.words({"--json", "--flops", "n", "--peak-flops", "9e14"}), scribbles()).json();
  CHECK_EQ(given["throughput"]["peak_gflop_s"].number(), 9e5);
}

TEST_CASE("bench: a rate above the peak names no bound") {
  const Bench bench;
  on_stand_in(bench.words({"--bytes", "1e15", "--flops", "n"}), scribbles()).expect(0, {"don't tell what bounds it"});
}

TEST_CASE("bench: the text keeps cold costs, the first launch and the steady state apart") {
  const Bench bench;
  on_stand_in(bench.words({"--against", "other"}), scribbles())
      .expect(0, {"cold costs", "first launch", "steady state", "p50", "|#", "--timer events was given", "graph replay",
                  "assumed: each buffer once", "each reference's time over the kernel's", "agrees"});
}

TEST_CASE("bench: only the first launch's printf is kept") {
  const Bench bench;
  const StandInOutcome outcome = on_stand_in(bench.words({"--json"}), {"PRINT=hello\n"});
  CHECK_EQ(outcome.json()["output"].text(), "hello\n");
  CHECK_GT(outcome.launches.size(), 3);
}

TEST_CASE("bench: an unmet check, a fault and a time-out fail, and save nothing") {
  const Bench bench;
  const std::string saved = (bench.scratch / "result.json").string();
  on_stand_in(bench.words({"--expect", "out=1", "--save-result", saved})).expect(1, {"out"});
  const Json fault = on_stand_in(bench.words({"--json", "--save-result", saved}), {"FAULT=719"}).json(1);
  CHECK_EQ(fault["kernel_us"].dump(), "null");
  on_stand_in(bench.words({"--timeout", "0.1", "--save-result", saved}), {"WAIT=30"}).expect(1, {"timed out"});
  CHECK_FALSE(std::filesystem::exists(saved));
}

TEST_CASE("bench: a saved result says what it was taken on, and serves as a baseline") {
  const Bench bench;
  const std::string file = (bench.scratch / "result.json").string();
  const Json first = on_stand_in(bench.words({"--json", "--save-result", file}), scribbles()).json();
  const Json saved(detail::read_file(file));
  CHECK_EQ(saved["format"].number(), 1);
  CHECK_EQ(saved["source_sha256"].text().size(), 64);
  CHECK_EQ(saved["options"]["kernel"].text(), "scale");
  CHECK(saved["environment"]["compiler"].text().starts_with("nvrtc 1"));
  for (const char* key : {"cukload", "driver", "gpu"}) CHECK_FALSE(saved["environment"][key].text().empty());
  CHECK_EQ(saved["samples_us"].items().size(), first["kernel_us"]["count"].number());

  const Json same = on_stand_in(bench.words({"--json", "--baseline", file}), scribbles()).json()["baseline"];
  CHECK_EQ(same["same_source"].dump(), "true");
  CHECK_EQ(same["differences"].dump(), "[]");
  static_cast<void>(bench.scratch.write("scale.cu", std::string(kernels) + "// edited\n"));
  const Json edited =
      on_stand_in(bench.words({"--json", "--baseline", file, "-D", "X=1"}), scribbles()).json()["baseline"];
  CHECK_EQ(edited["same_source"].dump(), "false");
  check_contains(edited["differences"].dump(), {"compile: none then, -D X=1 now"});
}

TEST_CASE("bench: a slower kernel fails the gate, even on few samples, and doesn't replace its baseline") {
  const Bench bench;
  const std::string quick = bench.baseline("1e-9, 1e-9, 1e-9, 1e-9, 1e-9, 1e-9, 1e-9");
  const std::string before = detail::read_file(quick);
  on_stand_in(bench.words({"--baseline", quick, "--fail-if-slower", "5", "--save-result", quick}), scribbles())
      .expect(1, {"slower than in", "gpu: Another GPU then"});
  CHECK_EQ(detail::read_file(quick), before);
  on_stand_in(bench.words({"--baseline", bench.baseline("1e9, 1e9, 1e9"), "--fail-if-slower", "5%"}), scribbles())
      .expect(0, {"faster, beyond noise", "few samples"});
}

TEST_CASE("bench: what is wrong is refused before anything is launched") {
  const Bench bench;
  const auto refuses = [&](const Words& rest, std::string_view cause, int status = 2) {
    const StandInOutcome outcome = on_stand_in(bench.words(rest));
    outcome.expect(status, {cause});
    CHECK(outcome.launches.empty());
  };
  refuses({"--baseline", bench.file}, "not a JSON object");
  refuses({"--baseline", bench.baseline("1", 2)}, "its format is 2");
  refuses({"--baseline", bench.baseline("\"1\"")}, "samples_us");
  refuses({"--baseline", bench.baseline("")}, "not positive");
  refuses({"--baseline", "missing.json"}, "missing.json", 1);
  refuses({"--save-result", bench.file}, "would overwrite");
  refuses({"--fail-if-slower", "5"}, "needs --baseline");
  refuses({"--bytes", "4*m"}, "--bytes");
  refuses({"--flops", "n-64"}, "must be positive");
  refuses({"--timer", "wall"}, "auto, cupti or events");
  refuses({"--max-seconds", "0"}, "not a positive");
  without_gpu({"bench"}).expect(2, {"FILE is required"});
}

TEST_CASE("bench: a dry run needs no GPU, and a real one says that it does") {
  const Bench bench;
  const Json plan = without_gpu(bench.words({"--dry-run", "--json", "--bytes", "8*n"})).json();
  CHECK_EQ(plan["work"]["bytes_assumed"].dump(), "false");
  CHECK_EQ(plan["kernel_us"].dump(), "null");
  without_gpu(bench.words({})).expect(3, {"nothing was timed"});
  without_gpu({"bench", "--transfers"}).expect(3);
}

TEST_CASE("bench: transfers need no file, and go both ways") {
  const std::vector<Json> rows = on_stand_in({"bench", "--transfers", "--json"}).json()["transfers"].items();
  REQUIRE_EQ(rows.size(), 6);
  CHECK_EQ(std::ranges::count(rows, "upload", [](const Json& row) { return row["direction"].text(); }), 3);
  for (const Json& row : rows) {
    for (const char* key : {"pageable_gb_s", "staged_gb_s", "pinned_gb_s"}) CHECK_GT(row[key].number(), 0);
  }
}

}  // namespace
}  // namespace cukload::test
