#include "verbs/profile/bottleneck.hpp"

#include "job/bench/busy_share.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace cukload::cli {
namespace {

constexpr double busy_percent = 100 * job::busy_share;
constexpr double wasteful_factor = 1.5;
/// An SM moves about one sector or wavefront a cycle, so waste below this many a cycle explains little of the time.
constexpr double notable_waste_per_cycle = 0.05;
constexpr double low_occupancy_percent = 40;
constexpr double short_kernel_ns = 10'000;

void add_small_grid(const Counters& counters, std::vector<Bottleneck>& found) {
  if (!counters.blocks || !counters.multiprocessors || *counters.blocks * 2 > *counters.multiprocessors) return;
  found.push_back({.kind = "small_grid",
                   .title = "too few blocks",
                   .evidence = fmt::format("With {}, most of the {:.0f} SMs are idle.",
                                           detail::counted(static_cast<std::uint64_t>(*counters.blocks), "block"),
                                           *counters.multiprocessors),
                   .remedy = "Split the work into more blocks, or profile a larger problem."});
}

/// Traffic that other code wouldn't need, the heaviest first.
void add_waste(const Counters& counters, std::vector<Bottleneck>& found) {
  std::vector<std::pair<double, Bottleneck>> wastes;
  const auto add = [&](double amount, Bottleneck bottleneck) {
    if (amount <= 0 || ratio(amount, counters.active_cycles).value_or(1) < notable_waste_per_cycle) return;
    wastes.emplace_back(amount, std::move(bottleneck));
  };
  if (const double factor = ratio(counters.global_sectors, counters.ideal_global_sectors).value_or(1);
      factor >= wasteful_factor) {
    add(counters.global_sectors.value_or(0) - counters.ideal_global_sectors.value_or(0),
        {.kind = "uncoalesced",
         .title = "uncoalesced global memory",
         .evidence = fmt::format("Loads and stores touch {:.1f} times the sectors that their data needs.", factor),
         .remedy = "Give neighbouring threads neighbouring addresses, or reorder through shared memory."});
  }
  if (const double factor = ratio(counters.shared_wavefronts, counters.ideal_shared_wavefronts).value_or(1);
      factor >= wasteful_factor) {
    add(counters.bank_conflicts().value_or(0),
        {.kind = "bank_conflicts",
         .title = "bank conflicts in shared memory",
         .evidence = fmt::format("Shared memory takes {:.1f} times the turns that its accesses need.", factor),
         .remedy = "Pad each row by an element, or swizzle the index, so that a warp's threads use different banks."});
  }
  add(counters.local_load_sectors.value_or(0) + counters.local_store_sectors.value_or(0),
      {.kind = "local_memory",
       .title = "spills to local memory",
       .evidence = fmt::format("Spilled registers and stack arrays move {}.",
                               detail::byte_size(static_cast<std::uint64_t>(counters.local_bytes().value_or(0)))),
       .remedy = "Allow more registers, or index local arrays by constants; 'cukload inspect' shows which it is."});
  std::ranges::sort(wastes, [](const auto& one, const auto& other) { return one.first > other.first; });
  for (auto& [amount, bottleneck] : wastes) found.push_back(std::move(bottleneck));
}

void add_divergence(const Counters& counters, std::vector<Bottleneck>& found) {
  const double threads = counters.threads_per_instruction.value_or(32);
  if (threads >= 16) return;
  found.push_back({.kind = "divergence",
                   .title = "partly idle warps",
                   .evidence = fmt::format("An instruction runs on {:.1f} of a warp's 32 threads.", threads),
                   .remedy = "Have a warp's threads take the same branches, in blocks that are a multiple of 32."});
}

void add_busiest_unit(const Counters& counters, std::vector<Bottleneck>& found) {
  struct GpuUnit {
    double percent;
    std::string_view kind;
    std::string_view title;
    std::string_view remedy;
  };
  const bool rereads = counters.rereads();
  const double dram = counters.dram_percent_with_write_back().value_or(0);
  const std::array units{
      GpuUnit{dram, "dram_bandwidth", "DRAM bandwidth",
              rereads ? "Only moving fewer bytes helps: smaller types, more reuse, or fusing kernels."
                      : "Only moving fewer bytes helps: smaller types, or fusing kernels."},
      // What is read once passes through L2 on its way, and DRAM is the narrower of the two.
      GpuUnit{rereads || dram < busy_percent ? counters.l2_percent.value_or(0) : 0, "l2_bandwidth", "L2 bandwidth",
              rereads ? "Reuse data in registers or shared memory." : "Move fewer bytes, in fewer and wider accesses."},
      GpuUnit{counters.l1_percent.value_or(0), "l1_bandwidth", "L1 and shared memory bandwidth",
              "Keep data in registers, and load wider values."},
      counters.tensor_percent >= busy_percent
          ? GpuUnit{counters.sm_percent.value_or(0), "compute", "the tensor cores",
                    "Only fewer products or a narrower type help."}
          : GpuUnit{counters.sm_percent.value_or(0), "compute", "instruction throughput",
                    "Use fewer or cheaper instructions, lower precision, or the tensor cores."},
  };
  const GpuUnit& unit = *std::ranges::max_element(units, {}, &GpuUnit::percent);
  if (unit.percent < busy_percent) return;
  const bool counts_pending = &unit == units.data() && dram > counters.dram_percent.value_or(0) + 1;
  found.push_back({.kind = unit.kind,
                   .title = unit.title,
                   .evidence = fmt::format("It is at {:.0f}% of its peak{}.", unit.percent,
                                           counts_pending ? ", with the writes that L2 still held" : ""),
                   .remedy = unit.remedy});
}

/// For a kernel that wastes nothing and keeps nothing busy.
void add_idleness(const Counters& counters, std::vector<Bottleneck>& found) {
  if (counters.duration_ns && *counters.duration_ns < short_kernel_ns) {
    found.push_back({.kind = "short_kernel",
                     .title = "too little work",
                     .evidence = fmt::format("In {:.1f} us, much of the time goes on filling and emptying the GPU.",
                                             *counters.duration_ns / 1e3),
                     .remedy = "Profile a larger problem, or fuse it with a neighbouring kernel."});
  } else if (!counters.dram_percent) {
    found.push_back(
        {.kind = "unknown",
         .title = "DRAM bandwidth or latency",
         .evidence = "No unit that was measured is near its peak, but this GPU gives no counter for DRAM.",
         .remedy = "'cukload bench' tells the two apart: it compares the kernel's bytes a second with a copy's."});
  } else if (counters.occupancy_percent && *counters.occupancy_percent < low_occupancy_percent) {
    found.push_back(
        {.kind = "occupancy",
         .title = "too few warps to hide latency",
         .evidence = fmt::format("Occupancy is {:.0f}%, and no unit is near its peak.", *counters.occupancy_percent),
         .remedy = "Launch more threads, or see in 'cukload inspect' what limits the blocks on an SM."});
  } else if (!counters.stalls.empty()) {
    const Stall& stall = counters.stalls.front();
    found.push_back({.kind = "latency",
                     .title = "latency",
                     .evidence = fmt::format("No unit is near its peak, and {:.0f}% of warps' time goes on: {}.",
                                             stall.percent, stall_meaning(stall.reason)),
                     .remedy = "Give each thread more independent work, so that waits overlap."});
  }
}

}  // namespace

std::vector<Bottleneck> find_bottlenecks(const Counters& counters) {
  std::vector<Bottleneck> found;
  add_small_grid(counters, found);
  add_waste(counters, found);
  add_busiest_unit(counters, found);
  add_divergence(counters, found);
  if (found.empty()) add_idleness(counters, found);
  return found;
}

}  // namespace cukload::cli
