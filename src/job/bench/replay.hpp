#pragma once

#include "job/bench/timed_jobs.hpp"
#include "measure/sampling.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::job {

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

/// Copies of one job in `TimedJobs`. Each launch gets its own copy, since a kernel may not be safe to run on its own
/// output.
using Batch = std::vector<const TimedWork*>;

/// `batch` must hold at least one copy of `job`. More are added, as far as the job's size and `kernel_us` allow.
[[nodiscard]] Replay compare_replay(TimedJobs& jobs, const Job& job, Batch& batch, double kernel_us);

/// The kernel's median time right after similar launches on other buffers, which fill L2 twice over. This time includes
/// writing back their data, which a lone launch never pays for. Returns nothing if the write-back can't matter.
[[nodiscard]] std::optional<double> time_in_a_row(TimedJobs& jobs, const Job& job, Batch& batch, double kernel_us,
                                                  detail::SamplingOptions options);

}  // namespace cukload::job
