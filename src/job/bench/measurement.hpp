#pragma once

// Times a job, beside any references, and tells how near it comes to the GPU's limits.

#include <cukload/timing.hpp>

#include "job/bench/replay.hpp"
#include "job/bench/roofline.hpp"
#include "job/reference/reference.hpp"
#include "measure/sampling.hpp"
#include "measure/statistics.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::job {

struct ChosenTimer {
  detail::Timer kind = detail::Timer::events;
  std::string reason{};

  [[nodiscard]] const char* name() const noexcept { return kind == detail::Timer::cupti ? "cupti" : "events"; }
};

/// Starts CUPTI if that is the timer, so call this before making a `JobRunner`. Throws `unavailable` if `choice`
/// demands CUPTI and it is missing.
[[nodiscard]] ChosenTimer choose_timer(TimerChoice choice, bool is_dry_run);

struct ReferenceTiming {
  std::string label{};
  Timing timing{};
  std::optional<detail::Ratio> ratio{};  ///< The reference's time over the kernel's; empty if the kernel's time is 0.
};

struct Measurement {
  ChosenTimer timer{};
  Timing timing{};
  std::vector<ReferenceTiming> references{};
  detail::LaunchStages stages{};
  Replay replay{};
  std::optional<double> in_a_row_us{};  ///< See `time_in_a_row`.
  std::optional<Throughput> throughput{};
};

/// Throws `kernel_fault` and `timed_out`.
[[nodiscard]] Measurement take_measurement(const Device& device, const Job& job,
                                           std::span<const ReferenceJob> references, const Workload& workload,
                                           const ChosenTimer& timer, const BenchSpec& spec);

}  // namespace cukload::job
