// `cukload profile` on the stand-in, with a script in ncu's place.

#include "harness/command/mock_ncu.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(MockNcu, "profile runs the same launch under ncu, and shows one screen") {
  const StandInOutcome outcome = profile(raw_page({}), {"--block", "5"});
  INFO(outcome);
  outcome.expect(0, {"25.6 us", "occupancy", "81%", "DRAM throughput", "L2 hit rate", "4.0", "bank conflicts",
                     "spill traffic", "eligible warps", "long_scoreboard", "60%", "likely bottleneck: latency"});
  CHECK_LE(detail::split(outcome.out, '\n').size(), 36);
  REQUIRE_EQ(outcome.launches.size(), 2);
  check_contains(outcome.launches.back(), {" 5,1,1 "});
  check_contains(words(), {"LC_ALL=C ", "--clock-control none", "--target-processes application-only", "--kernel-name ",
                           "--launch-count 1", dram, " run today.ptx i32:zeros:10 --block 5"});
}

TEST_CASE_FIXTURE(MockNcu, "profile --tuned launches the winner, by itself and under ncu") {
  const Scratch scratch;
  const Words kernel{scratch.write("k.cu", "__global__ void k(int* out) { *out = B; }"), "zeros:64"};
  const Words environment = joined(toolkit.environment(), {"CUKLOAD_TUNING_DIR=" + (scratch / "store").string()});
  on_stand_in(joined({"tune", "--vary", "B=48", "--block", "B"}, kernel), {"SCRIBBLE=0:3:1"}, environment).expect(0);
  detail::write_file(toolkit.path() / "page", raw_page({}));
  const StandInOutcome outcome = on_stand_in(joined({"profile", "--tuned"}, kernel), {}, environment);
  outcome.expect(0, {"likely bottleneck"});
  REQUIRE_EQ(outcome.launches.size(), 2);
  for (const std::string& launch : outcome.launches) check_contains(launch, {" 48,1,1 "});
}

TEST_CASE_FIXTURE(MockNcu, "profile names the bottleneck that the counters show") {
  CHECK_EQ(bottleneck({{"memory_l2_theoretical_sectors_global", "2,097,152"}, {dram, "90"}}), "uncoalesced");
  CHECK_EQ(bottleneck({{"memory_l1_wavefronts_shared", "8,000,000"}}), "bank_conflicts");
  CHECK_EQ(bottleneck({{"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", "900,000"}}), "local_memory");
  CHECK_EQ(bottleneck({{"launch__grid_size", "4"}}), "small_grid");
  CHECK_EQ(bottleneck({{occupancy, "12.5"}}), "occupancy");
  CHECK_EQ(bottleneck({{"sm__throughput.avg.pct_of_peak_sustained_elapsed", "85"}}), "compute");
}

TEST_CASE_FIXTURE(MockNcu, "profile blames neither wide loads nor a few conflicts") {
  CHECK_EQ(bottleneck({{load_sectors, "524,288"}, {dram, "90"}}), "dram_bandwidth");
  CHECK_EQ(bottleneck({{"memory_l1_wavefronts_shared", "64"}, {"memory_l1_wavefronts_shared_ideal", "2"}}), "latency");
}

TEST_CASE_FIXTURE(MockNcu, "a metric that ncu can't give is not taken for zero") {
  const std::string page = raw_page({{occupancy, "n/a"}, {load_sectors, ""}, {dram, "no data"}});
  const Json counters = profile(page, {"--json"}).json()["counters"];
  CHECK_EQ(counters["occupancy_percent"].dump(), "null");
  CHECK_EQ(counters["dram_percent"].dump(), "null");
  CHECK_EQ(counters["loads"]["sectors_per_request"].dump(), "null");
  CHECK_EQ(counters["loads"]["requests"].number(), 32768);
  profile(page).expect(0, {"n/a", "likely bottleneck: DRAM bandwidth or latency"});
}

TEST_CASE_FIXTURE(MockNcu, "a Tegra's memory controller stands for DRAM") {
  CHECK_EQ(bottleneck({{dram, "n/a"},
                       {"mcc__dram_throughput_op_read.avg.pct_of_peak_sustained_elapsed", "50"},
                       {"mcc__dram_throughput_op_write.avg.pct_of_peak_sustained_elapsed", "30"}}),
           "dram_bandwidth");
}

TEST_CASE_FIXTURE(MockNcu, "the full report is kept under the name that was given") {
  const Scratch scratch;
  const auto report = scratch / "100%p of it";
  profile(raw_page({}), {"--report", report}).expect(0, {"81%", "100%p of it"});
  CHECK_EQ(detail::read_file(report), raw_page({}));
  check_contains(words(), {"--set full"});

  const StandInOutcome refused = profile(raw_page({}), {"--report", scratch / "absent/report"});
  refused.expect(1, {"can't write"});
  CHECK(refused.launches.empty());
}

TEST_CASE_FIXTURE(MockNcu, "profile says why there are no counters") {
  profile("==ERROR== ERR_NVGPUCTRPERM - no permission\n").expect(3, {"NVreg_RestrictProfilingToAdminUsers=0"});
  profile("==ERROR== This chip is unknown.\n").expect(3, {"This chip is unknown."});
  profile(raw_page({{"gpu__time_duration.sum", "n/a"}})).expect(3, {"read no counters"});
}

TEST_CASE_FIXTURE(MockNcu, "a fault is reported before ncu starts, and an unmet check after its counters") {
  profile(raw_page({}), {}, {"FAULT=700"}).expect(1, {"compute-sanitizer", " run "});
  CHECK_FALSE(std::filesystem::exists(toolkit.path() / "words"));
  CHECK(profile(raw_page({}), {"--expect", "arg0=7", "--json"}).json(1).has("counters"));
}

TEST_CASE_FIXTURE(MockNcu, "doctor shows what profiling needs") {
  on_stand_in({"doctor"}, {}, toolkit.environment())
      .expect(0, {"CUPTI", "counters", (toolkit.path() / "bin/ncu").string()});
}

TEST_CASE("a missing ncu gets its remedy") {
  const MockToolkit toolkit;
  if (detail::contains(on_stand_in({"doctor"}, {}, toolkit.environment()).out, "/ncu\n")) {
    report_skip("ncu is installed where it can't be hidden");
    return;
  }
  on_stand_in({"profile", "today.ptx", "i32:zeros:10"}, {}, toolkit.environment()).expect(3, {"nsight-compute"});
}

TEST_CASE("profile refuses standard input, and needs no GPU for a dry run") {
  without_gpu({"profile", "-"}).expect(2, {"standard input"});
  without_gpu({"profile", "today.ptx", "i32:zeros:10"}).expect(3, {"nothing was launched"});
  without_gpu({"profile", project_file("kernels/transpose.cu"), "--dry-run"})
      .expect(0, {"--kernel-name _Z16transpose_padded", "64x64"});
}

}  // namespace
}  // namespace cukload::test
