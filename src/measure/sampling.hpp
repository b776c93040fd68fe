#pragma once

#include <cukload/timing.hpp>

#include <optional>
#include <span>
#include <vector>

namespace cukload::detail {

enum class Timer {
  events,  ///< An event pair behind a blocking kernel, minus the pair's own overhead.
  cupti,   ///< From the work's first activity record to its last. `start_activity` must have succeeded.
};

struct SamplingOptions {
  TimingOptions timing{};
  Timer timer = Timer::events;
  /// The longest wait for one run of the work. A longer run throws `timed_out`. Nothing can cancel a kernel, so the
  /// timer then leaks its buffers, because freeing them would wait.
  std::optional<double> timeout_seconds{};
  /// Queues untimed work just before each sample of `work`, after L2 has been evicted.
  std::function<void(const TimedWork& work, StreamView stream)> lead_in{};
};

/// Whether the median is known to within that fraction of its value.
[[nodiscard]] bool is_precise(const Distribution& us, double precision);

/// `measure`, with a choice of timer. Throws `unavailable` if CUPTI is asked for and records nothing.
[[nodiscard]] std::vector<Timing> sample(const Device& device, std::span<const TimedWork> works,
                                         const SamplingOptions& options);

/// One launch on an idle stream, in microseconds from the start of its API call. Without CUPTI, only `api_us` and
/// `done_us` are known.
struct LaunchStages {
  double api_us = 0;   ///< The call returned.
  double done_us = 0;  ///< The host, polling, saw the work finished.
  std::optional<double> queued_us{};
  std::optional<double> submitted_us{};
  std::optional<double> started_us{};
  std::optional<double> ended_us{};
};

/// Launches the work up to `timing.min_samples` times within `timing.max_seconds`, each time on an idle stream with a
/// warm cache. With `Timer::cupti` the times include what CUPTI itself adds to a call.
[[nodiscard]] std::vector<LaunchStages> sample_stages(const Device& device, const TimedWork& work,
                                                      const SamplingOptions& options);

/// The median of each stage, for the stages that at least half of the samples have. Throws `bad_argument` for no
/// samples.
[[nodiscard]] LaunchStages median_stages(std::span<const LaunchStages> samples);

}  // namespace cukload::detail
