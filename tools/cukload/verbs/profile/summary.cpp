#include "verbs/profile/summary.hpp"

#include "output/console.hpp"
#include "support/text.hpp"
#include "verbs/profile/bottleneck.hpp"

#include <fmt/core.h>

#include <ranges>

namespace cukload::cli {
namespace {

constexpr const char* unknown = "n/a";
constexpr int stalls_shown = 3;

std::string figure(const CounterValue& reading, int decimals, std::string_view unit = "") {
  return reading ? fmt::format("{:.{}f}{}", *reading, decimals, unit) : unknown;
}

std::string percent(const CounterValue& reading) { return figure(reading, 0, "%"); }

TableRow access_row(const char* name, const GlobalAccesses& accesses) {
  if (accesses.requests == 0.0) return {name, "none"};
  std::string meaning = "32-byte sectors a request";
  if (const double used = accesses.bytes_used_per_sector.value_or(0); used > 0) {
    meaning += fmt::format(", with {:.0f} bytes of each used", std::min(used, 32.0));
  }
  return {name, figure(ratio(accesses.sectors, accesses.requests), 1), meaning};
}

TableRow conflict_row(const Counters& counters) {
  constexpr const char* name = "bank conflicts";
  const CounterValue conflicts = counters.bank_conflicts();
  if (!conflicts) return {name, unknown};
  if (counters.shared_wavefronts == 0.0) return {name, "none", "shared memory isn't used"};
  if (*conflicts == 0) return {name, "none", "shared memory serves each access in the fewest turns"};
  return {name, detail::grouped(static_cast<std::uint64_t>(*conflicts)),
          fmt::format("extra turns of shared memory, which takes {} times the fewest",
                      figure(ratio(counters.shared_wavefronts, counters.ideal_shared_wavefronts), 1))};
}

TableRow spill_row(const Counters& counters) {
  constexpr const char* name = "spill traffic";
  const CounterValue bytes = counters.local_bytes();
  if (!bytes) return {name, unknown};
  if (*bytes == 0) return {name, "none", "local memory isn't used"};
  return {name, detail::byte_size(static_cast<std::uint64_t>(*bytes)),
          "to and from local memory, for spilled registers and stack arrays"};
}

TableRow dram_row(const Counters& counters) {
  std::string meaning =
      fmt::format("of its peak, at {}", figure(ratio(counters.dram_bytes_per_second, 1e9), 0, " GB/s"));
  if (const CounterValue whole = counters.dram_percent_with_write_back();
      percent(whole) != percent(counters.dram_percent)) {
    meaning += fmt::format("; {} with the {} that L2 had yet to write back", percent(whole),
                           detail::byte_size(static_cast<std::uint64_t>(counters.pending_bytes())));
  }
  return {"DRAM throughput", percent(counters.dram_percent), meaning};
}

TableRows counter_rows(const Counters& counters) {
  return {
      {"time", figure(ratio(counters.duration_ns, 1e3), 1, " us"), "under the profiler, with cold caches"},
      {"occupancy", percent(counters.occupancy_percent),
       fmt::format("of an SM's warp slots were filled; this launch allows {}",
                   percent(counters.possible_occupancy_percent))},
      dram_row(counters),
      {"SM throughput", percent(counters.sm_percent),
       fmt::format("of its peak; L1 is at {} and L2 at {}", percent(counters.l1_percent),
                   percent(counters.l2_percent))},
      {"tensor pipe", percent(counters.tensor_percent), "of the time, the tensor cores were at work"},
      {"L1 hit rate", percent(counters.l1_hit_percent), "of sectors were found in the SM's own cache"},
      {"L2 hit rate", percent(counters.l2_hit_percent), "of those that reached L2 needed no DRAM"},
      access_row("global loads", counters.loads),
      access_row("global stores", counters.stores),
      conflict_row(counters),
      spill_row(counters),
      {"eligible warps", figure(counters.eligible_warps, 2),
       fmt::format("of a scheduler's {} are ready in a cycle; below 1, it idles", figure(counters.active_warps, 1))},
  };
}

Json accesses_json(const GlobalAccesses& accesses) {
  Json json;
  json.set("requests", accesses.requests).set("sectors", accesses.sectors);
  json.set("sectors_per_request", ratio(accesses.sectors, accesses.requests));
  return json.set("bytes_used_per_sector", accesses.bytes_used_per_sector);
}

Json counters_json(const Counters& counters) {
  Json json;
  json.set("kernel_us", ratio(counters.duration_ns, 1e3)).set("occupancy_percent", counters.occupancy_percent);
  json.set("possible_occupancy_percent", counters.possible_occupancy_percent);
  json.set("dram_percent", counters.dram_percent).set("dram_bytes_per_second", counters.dram_bytes_per_second);
  json.set("sm_percent", counters.sm_percent).set("l1_percent", counters.l1_percent);
  json.set("l2_percent", counters.l2_percent).set("tensor_percent", counters.tensor_percent);
  json.set("dram_percent_with_write_back", counters.dram_percent_with_write_back());
  json.set("l1_hit_percent", counters.l1_hit_percent).set("l2_hit_percent", counters.l2_hit_percent);
  json.set("loads", accesses_json(counters.loads)).set("stores", accesses_json(counters.stores));
  json.set("sectors_over_ideal", ratio(counters.global_sectors, counters.ideal_global_sectors));
  json.set("bank_conflicts", counters.bank_conflicts());
  json.set("wavefronts_over_ideal", ratio(counters.shared_wavefronts, counters.ideal_shared_wavefronts));
  json.set("local_bytes", counters.local_bytes()).set("threads_per_instruction", counters.threads_per_instruction);
  return json.set("eligible_warps", counters.eligible_warps).set("active_warps", counters.active_warps);
}

}  // namespace

void print_summary(const Counters& counters) {
  print_section("counters");
  print(table(counter_rows(counters)));

  TableRows stalls;
  for (const Stall& stall : counters.stalls | std::views::take(stalls_shown)) {
    stalls.push_back({stall.reason, percent(stall.percent), std::string(stall_meaning(stall.reason))});
  }
  if (stalls.empty()) stalls.push_back({unknown});
  print_section("stalls, as shares of warps' time");
  print(table(stalls));

  const std::vector<Bottleneck> found = find_bottlenecks(counters);
  if (found.empty()) {
    print_section("likely bottleneck: unknown");
    print("  Too few counters could be read.\n");
    return;
  }
  print_section(fmt::format("likely bottleneck: {}", found.front().title));
  print(fmt::format("  {}\n  {}\n", found.front().evidence, found.front().remedy));
  for (const Bottleneck& other : found | std::views::drop(1)) {
    print(fmt::format("  Also {}. {}\n", other.title, other.evidence));
  }
}

void add_summary(const Counters& counters, Json& document) {
  Json stalls = Json::array();
  for (const Stall& stall : counters.stalls) {
    stalls.push(
        Json().set("reason", stall.reason).set("percent", stall.percent).set("meaning", stall_meaning(stall.reason)));
  }
  Json bottlenecks = Json::array();
  for (const Bottleneck& found : find_bottlenecks(counters)) {
    Json json;
    json.set("kind", found.kind).set("title", found.title);
    bottlenecks.push(json.set("evidence", found.evidence).set("remedy", found.remedy));
  }
  document.set("counters", counters_json(counters)).set("stalls", std::move(stalls));
  document.set("bottlenecks", std::move(bottlenecks));
}

}  // namespace cukload::cli
