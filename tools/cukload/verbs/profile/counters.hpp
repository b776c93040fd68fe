#pragma once

// The few figures that `profile` shows, and which of Nsight Compute's metrics they come from.

#include "verbs/profile/metrics.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// Nothing where this GPU or this ncu doesn't give it.
using Reading = std::optional<double>;

/// Loads from global memory, or stores to it. A request is one instruction of one warp, and a sector is 32 bytes.
struct GlobalAccesses {
  Reading requests{};
  Reading sectors{};
  Reading bytes_used_per_sector{};
};

struct Stall {
  std::string reason{};  ///< Nsight Compute's name: "long_scoreboard".
  double percent = 0;    ///< Of all the cycles that warps spent on an SM.
};

struct Counters {
  Reading duration_ns{};
  Reading active_cycles{};  ///< Summed over the SMs.
  Reading blocks{};
  Reading multiprocessors{};
  Reading occupancy_percent{};
  Reading possible_occupancy_percent{};
  Reading dram_percent{};
  Reading shared_dram_read_percent{};
  Reading shared_dram_write_percent{};
  Reading dram_bytes_per_second{};
  Reading dram_read_bytes{};
  Reading dram_written_bytes{};
  Reading l2_percent{};
  Reading l1_percent{};
  Reading sm_percent{};
  Reading tensor_percent{};
  Reading l1_hit_percent{};
  Reading l2_hit_percent{};
  GlobalAccesses loads{};
  GlobalAccesses stores{};
  Reading global_sectors{};
  Reading ideal_global_sectors{};  ///< For the same instructions, whatever their width, on the best addresses.
  Reading shared_wavefronts{};     ///< Turns that shared memory took.
  Reading ideal_shared_wavefronts{};
  Reading local_load_sectors{};
  Reading local_store_sectors{};
  Reading eligible_warps{};
  Reading active_warps{};
  Reading threads_per_instruction{};
  std::vector<Stall> stalls{};  ///< The largest first.

  // These two come from the plain launch.
  double buffer_bytes = 0;
  double changed_bytes = 0;

  /// What the kernel wrote, and L2 had yet to write back when it ended.
  [[nodiscard]] double pending_bytes() const;
  /// `dram_percent`, counting those too, as they count when launches follow one another.
  [[nodiscard]] Reading dram_percent_with_write_back() const;
  /// Whether it loads clearly more than its buffers hold, so that there is something to reuse.
  [[nodiscard]] bool rereads() const;
  [[nodiscard]] Reading local_bytes() const;
  /// The turns beyond the ideal.
  [[nodiscard]] Reading bank_conflicts() const;
};

/// Nothing unless both are known and `whole` is positive.
[[nodiscard]] Reading ratio(const Reading& part, const Reading& whole);

/// The options that have ncu collect what `read_counters` reads.
[[nodiscard]] std::vector<std::string> collection_words();
[[nodiscard]] Counters read_counters(const Metrics& metrics);

/// "waiting for global or local memory".
[[nodiscard]] std::string_view stall_meaning(std::string_view reason);

}  // namespace cukload::cli
