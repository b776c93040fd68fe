// `cukload profile` with the real Nsight Compute, and `--trace` with the real CUPTI.

#include "gpu/fixture.hpp"
#include "harness/command/outcome.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <map>

namespace cukload::test {
namespace {

/// Reports a skip if `doctor` misses the part.
bool machine_has(std::string_view part) {
  static const Json doctor = run_cukload({"doctor", "--json"}).json();
  return std::ranges::none_of(doctor["checks"].items(), [&](const Json& check) {
    if (check["part"].text() != part || check["found"].dump() == "true") return false;
    const std::string reason = check["detail"].text();
    return skip_if(part != "counters" || detail::contains(reason, "only administrators"), reason);
  });
}

bool can_profile() { return machine_has("ncu") && machine_has("counters"); }

Json profile(const std::string& file, const Words& rest = {}) {
  return run_cukload(joined({"profile", project_file(file), "--json"}, rest)).json();
}

bool blames(const Json& result, std::string_view kind) { return detail::contains(result["bottlenecks"].dump(), kind); }

TEST_CASE("profile tells the strided copy from the coalesced one") {
  if (!can_profile()) return;
  const Json strided = profile("kernels/copy_strided.cu");
  const Json coalesced = profile("kernels/copy_coalesced.cu");
  INFO(strided.dump(), "\n", coalesced.dump());
  CHECK_EQ(strided["bottlenecks"].at(0)["kind"].text(), "uncoalesced");
  CHECK_GT(strided["counters"]["loads"]["sectors_per_request"].number(), 30);
  CHECK_FALSE(blames(coalesced, "uncoalesced"));
  CHECK_LT(coalesced["counters"]["loads"]["sectors_per_request"].number(), 4.5);
  CHECK_GT(coalesced["counters"]["occupancy_percent"].number(), 10);
  CHECK_GT(coalesced["counters"]["dram_percent"].number(), 1);
  CHECK_GT(coalesced["counters"]["eligible_warps"].number(), 0);
  CHECK_GT(coalesced["counters"]["possible_occupancy_percent"].number(), 50);
  CHECK_GE(coalesced["stalls"].items().size(), 3);
}

TEST_CASE("profile tells the conflicted transpose from the padded one, and keeps a report") {
  if (!can_profile()) return;
  const Scratch scratch;
  const Json conflicted = profile("kernels/transpose.cu", {"-k", "transpose_conflicted"});
  const Json padded = profile("kernels/transpose.cu", {"--report", scratch / "padded.ncu-rep"});
  INFO(conflicted.dump(), "\n", padded.dump());
  CHECK_EQ(conflicted["bottlenecks"].at(0)["kind"].text(), "bank_conflicts");
  CHECK_GT(conflicted["counters"]["wavefronts_over_ideal"].number(), 10);
  CHECK_FALSE(blames(padded, "bank_conflicts"));
  CHECK_EQ(padded["counters"]["bank_conflicts"].number(), 0);
  CHECK_GT(std::filesystem::file_size(scratch / "padded.ncu-rep"), 1000);
}

TEST_CASE("profile finds no fault with wide accesses, whatever the kernel prints") {
  if (!can_profile()) return;
  const Json wide = profile("tests/gpu/profile.cu");
  INFO(wide.dump());
  CHECK_GT(wide["counters"]["loads"]["sectors_per_request"].number(), 15);
  CHECK_FALSE(blames(wide, "uncoalesced"));
  CHECK_FALSE(blames(wide, "bank_conflicts"));
  check_contains(wide["output"].text(), {"no table of ncu's"});
}

TEST_CASE("profile passes another buffer's name through ncu") {
  if (!can_profile()) return;
  run_cukload({"profile", project_file("kernels/copy_coalesced.cu"), "rand:1K", "@in", "1K"})
      .expect(0, {"likely bottleneck: too few blocks"});
}

TEST_CASE("both transposes transpose") {
  for (const char* kernel : {"transpose_conflicted", "transpose_padded"}) {
    run_cukload({"run", project_file("kernels/transpose.cu"), "-k", kernel, "in=1,2,3,4,5,6", "rows=2", "columns=3",
                 "--expect", "out=1,4,2,5,3,6"})
        .expect(0, {"passed"});
  }
}

TEST_CASE("a trace shows the kernel between its launch and the end of the wait") {
  if (!machine_has("CUPTI")) return;
  const Scratch scratch;
  run_cukload({"run", project_file("kernels/vadd.cu"), "--trace", scratch / "trace.json"}).expect(0);
  const std::string text = detail::read_file(scratch / "trace.json");
  INFO(text);
  const Json events = Json(text)["traceEvents"];
  std::map<std::string, std::vector<Json>> by_category;
  for (const Json& event : events.items()) {
    if (event.has("cat")) by_category[event["cat"].text()].push_back(event);
  }
  CHECK_GE(by_category["copy"].size(), 3);
  REQUIRE_EQ(by_category["kernel"].size(), 1);
  const Json& kernel = by_category["kernel"].front();
  check_contains(kernel["name"].text(), {"vadd"});
  // The GPU's clock is matched to the host's only so well.
  constexpr double slack_us = 1000;
  CHECK_GT(kernel["ts"].number(), events.named("first_launch")["ts"].number() - slack_us);
  CHECK_LT(kernel["ts"].number(), events.named("download")["ts"].number() + slack_us);
}

}  // namespace
}  // namespace cukload::test
