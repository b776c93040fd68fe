#pragma once

#include "bench/rig.hpp"

#include <cstddef>

namespace cukload::cli {

/// The host's wall time over a batch, divided by its launches.
struct LaunchPace {
  double host_us = 0;  ///< Until the calls had returned.
  double done_us = 0;  ///< Until the work had finished.
};

/// One batch of launches, made one by one and as a graph.
struct Replay {
  std::size_t launches = 0;
  LaunchPace plain{};
  LaunchPace graph{};

  /// Whether launching the kernel takes the host longer than running it takes the GPU.
  [[nodiscard]] bool overhead_dominates(double kernel_us) const { return plain.host_us > kernel_us; }
  [[nodiscard]] bool graph_pays() const { return plain.done_us > 1.2 * graph.done_us; }
};

/// `work` is the rig's for `job`. A kernel may not be safe to run on its own output, so each launch of the batch
/// gets another copy of the job: as many as its size and `kernel_us` make reasonable.
[[nodiscard]] Replay compare_replay(Rig& rig, const Job& job, const TimedWork& work, double kernel_us);

}  // namespace cukload::cli
