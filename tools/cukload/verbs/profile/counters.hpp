#pragma once

// The few figures that `profile` shows, and which of Nsight Compute's metrics they come from.

#include "verbs/profile/metrics.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// Nothing where this GPU or this ncu doesn't give it.
using CounterValue = std::optional<double>;

/// Loads from global memory, or stores to it. A request is one instruction of one warp, and a sector is 32 bytes.
struct GlobalAccesses {
  CounterValue requests{};
  CounterValue sectors{};
  CounterValue bytes_used_per_sector{};
};

struct Stall {
  std::string reason{};  ///< Nsight Compute's name: "long_scoreboard".
  double percent = 0;    ///< Of all the cycles that warps spent on an SM.
};

struct Counters {
  CounterValue duration_ns{};
  CounterValue active_cycles{};  ///< Summed over the SMs.
  CounterValue blocks{};
  CounterValue multiprocessors{};
  CounterValue occupancy_percent{};
  CounterValue possible_occupancy_percent{};
  CounterValue dram_percent{};
  CounterValue shared_dram_read_percent{};
  CounterValue shared_dram_write_percent{};
  CounterValue dram_bytes_per_second{};
  CounterValue dram_read_bytes{};
  CounterValue dram_written_bytes{};
  CounterValue l2_percent{};
  CounterValue l1_percent{};
  CounterValue sm_percent{};
  CounterValue tensor_percent{};
  CounterValue l1_hit_percent{};
  CounterValue l2_hit_percent{};
  GlobalAccesses loads{};
  GlobalAccesses stores{};
  CounterValue global_sectors{};
  CounterValue ideal_global_sectors{};  ///< For the same instructions, whatever their width, on the best addresses.
  CounterValue shared_wavefronts{};     ///< Turns that shared memory took.
  CounterValue ideal_shared_wavefronts{};
  CounterValue local_load_sectors{};
  CounterValue local_store_sectors{};
  CounterValue eligible_warps{};
  CounterValue active_warps{};
  CounterValue threads_per_instruction{};
  std::vector<Stall> stalls{};  ///< The largest first.

  // These two come from the plain launch.
  double buffer_bytes = 0;
  double changed_bytes = 0;

  /// What the kernel wrote, and L2 had yet to write back when it ended.
  [[nodiscard]] double pending_bytes() const;
  /// `dram_percent` with `pending_bytes` included, as when launches follow one another.
  [[nodiscard]] CounterValue dram_percent_with_write_back() const;
  /// Whether it loads clearly more than its buffers hold, so that there is something to reuse.
  [[nodiscard]] bool rereads() const;
  [[nodiscard]] CounterValue local_bytes() const;
  /// The wavefronts beyond the ideal number.
  [[nodiscard]] CounterValue bank_conflicts() const;
};

/// Nothing unless both are known and `whole` is positive.
[[nodiscard]] CounterValue ratio(const CounterValue& part, const CounterValue& whole);

/// The options that have ncu collect what `read_counters` reads.
[[nodiscard]] std::vector<std::string> collection_words();
[[nodiscard]] Counters read_counters(const Metrics& metrics);

/// "waiting for global or local memory".
[[nodiscard]] std::string_view stall_meaning(std::string_view reason);

}  // namespace cukload::cli
