#include "verbs/profile/counters.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace cukload::cli {
namespace {

constexpr double sector_bytes = 32;

std::vector<std::pair<const char*, CounterValue*>> sources(Counters& into) {
  return {
      {"gpu__time_duration.sum", &into.duration_ns},
      {"sm__cycles_active.sum", &into.active_cycles},
      {"launch__grid_size", &into.blocks},
      {"launch__sm_count", &into.multiprocessors},
      {"sm__warps_active.avg.pct_of_peak_sustained_active", &into.occupancy_percent},
      {"dram__throughput.avg.pct_of_peak_sustained_elapsed", &into.dram_percent},
      {"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", &into.dram_percent},
      // A Tegra shares its memory with the CPU, and has counters for the memory controller in place of those.
      {"mcc__dram_throughput_op_read.avg.pct_of_peak_sustained_elapsed", &into.shared_dram_read_percent},
      {"mcc__dram_throughput_op_write.avg.pct_of_peak_sustained_elapsed", &into.shared_dram_write_percent},
      {"dram__bytes.sum.per_second", &into.dram_bytes_per_second},
      {"dram__bytes_read.sum", &into.dram_read_bytes},
      {"dram__bytes_write.sum", &into.dram_written_bytes},
      {"sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", &into.tensor_percent},
      {"lts__throughput.avg.pct_of_peak_sustained_elapsed", &into.l2_percent},
      {"l1tex__throughput.avg.pct_of_peak_sustained_elapsed", &into.l1_percent},
      {"sm__throughput.avg.pct_of_peak_sustained_elapsed", &into.sm_percent},
      {"l1tex__t_sector_hit_rate.pct", &into.l1_hit_percent},
      {"lts__t_sector_hit_rate.pct", &into.l2_hit_percent},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", &into.loads.requests},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", &into.loads.sectors},
      {"smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio", &into.loads.bytes_used_per_sector},
      {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", &into.stores.requests},
      {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", &into.stores.sectors},
      {"smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio", &into.stores.bytes_used_per_sector},
      {"memory_l2_theoretical_sectors_global", &into.global_sectors},
      {"memory_l2_theoretical_sectors_global_ideal", &into.ideal_global_sectors},
      // The hardware's own count of bank conflicts also holds clashes with other traffic, which no layout avoids.
      {"memory_l1_wavefronts_shared", &into.shared_wavefronts},
      {"memory_l1_wavefronts_shared_ideal", &into.ideal_shared_wavefronts},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum", &into.local_load_sectors},
      {"l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum", &into.local_store_sectors},
      {"smsp__warps_eligible.avg.per_cycle_active", &into.eligible_warps},
      {"smsp__warps_active.avg.per_cycle_active", &into.active_warps},
      {"smsp__thread_inst_executed_per_inst_executed.ratio", &into.threads_per_instruction},
  };
}

CounterValue find(const Metrics& metrics, std::string_view name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? CounterValue() : found->second;
}

std::vector<Stall> read_stalls(const Metrics& metrics) {
  constexpr std::string_view prefix = "smsp__average_warps_issue_stalled_";
  constexpr std::string_view suffix = "_per_issue_active.ratio";
  std::vector<Stall> stalls;
  double total = 0;
  for (const auto& [name, warps] : metrics) {
    if (!name.starts_with(prefix) || !name.ends_with(suffix) || warps <= 0) continue;
    total += warps;
    std::string reason = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
    // The selected warp is the one that runs.
    if (reason != "selected") stalls.push_back({.reason = std::move(reason), .percent = warps});
  }
  for (Stall& stall : stalls) stall.percent *= 100 / total;
  std::ranges::sort(stalls, std::greater(), &Stall::percent);
  return stalls;
}

}  // namespace

double Counters::pending_bytes() const {
  return std::max(0.0, changed_bytes - dram_written_bytes.value_or(changed_bytes));
}

CounterValue Counters::dram_percent_with_write_back() const {
  const double moved = dram_read_bytes.value_or(0) + dram_written_bytes.value_or(0);
  if (!dram_percent || moved <= 0) return dram_percent;
  return std::min(100.0, *dram_percent * (moved + pending_bytes()) / moved);
}

bool Counters::rereads() const {
  return std::max(loads.sectors.value_or(0) * sector_bytes, dram_read_bytes.value_or(0)) > 1.25 * buffer_bytes;
}

CounterValue Counters::local_bytes() const {
  if (!local_load_sectors || !local_store_sectors) return std::nullopt;
  return (*local_load_sectors + *local_store_sectors) * sector_bytes;
}

CounterValue Counters::bank_conflicts() const {
  if (!shared_wavefronts || !ideal_shared_wavefronts) return std::nullopt;
  return std::max(0.0, *shared_wavefronts - *ideal_shared_wavefronts);
}

CounterValue ratio(const CounterValue& part, const CounterValue& whole) {
  if (!part || !whole || *whole <= 0) return std::nullopt;
  return *part / *whole;
}

std::vector<std::string> collection_words() {
  Counters unused;
  std::vector<std::string> names;
  for (const auto& [name, reading] : sources(unused)) names.emplace_back(name);
  // The stall reasons differ from one architecture to the next, and their section knows which exist.
  return {"--section", "WarpStateStats", "--section", "Occupancy", "--metrics", detail::join(names, ",")};
}

Counters read_counters(const Metrics& metrics) {
  Counters counters{.possible_occupancy_percent = find(metrics, "sm__maximum_warps_per_active_cycle_pct"),
                    .stalls = read_stalls(metrics)};
  for (const auto& [name, reading] : sources(counters)) {
    if (!*reading) *reading = find(metrics, name);
  }
  // Hits and requests are counted in different replays.
  if (counters.l2_hit_percent > 100) counters.l2_hit_percent = 100;
  // Some systems give 0 for both, whatever the kernel does.
  const double shared_dram =
      counters.shared_dram_read_percent.value_or(0) + counters.shared_dram_write_percent.value_or(0);
  if (!counters.dram_percent && shared_dram > 0) counters.dram_percent = shared_dram;
  return counters;
}

std::string_view stall_meaning(std::string_view reason) {
  using Meaning = std::pair<std::string_view, std::string_view>;
  static constexpr std::array meanings{
      Meaning{"barrier", "waiting at a barrier for the block's other warps"},
      Meaning{"branch_resolving", "waiting for a branch's target"},
      Meaning{"dispatch_stall", "held back by the dispatcher"},
      Meaning{"drain", "finished, and waiting for stores to land"},
      Meaning{"gmma", "waiting for the tensor cores"},
      Meaning{"imc_miss", "waiting for constants or arguments"},
      Meaning{"lg_throttle", "the queue for global and local memory is full"},
      Meaning{"long_scoreboard", "waiting for global, local or texture memory"},
      Meaning{"math_pipe_throttle", "an arithmetic unit is busy"},
      Meaning{"membar", "waiting at a memory fence"},
      Meaning{"mio_throttle", "the queue for shared memory and special functions is full"},
      Meaning{"no_instruction", "waiting for instructions to be fetched"},
      Meaning{"not_selected", "ready, while another warp runs"},
      Meaning{"short_scoreboard", "waiting for shared memory or a special function"},
      Meaning{"sleeping", "asleep"},
      Meaning{"tex_throttle", "the queue for textures is full"},
      Meaning{"wait", "waiting for the previous instruction's result"},
  };
  for (const auto& [name, meaning] : meanings) {
    if (name == reason) return meaning;
  }
  return "held up for another reason";
}

}  // namespace cukload::cli
