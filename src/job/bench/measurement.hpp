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
  Timing timing{};                       ///< Has no samples for a function that doesn't run on the GPU.
  std::optional<detail::Ratio> ratio{};  ///< The reference's time over the kernel's; empty if either is unknown or 0.
};

/// For a job of several launches.
struct StepTimings {
  std::vector<Timing> steps{};  ///< Each with L2 as the steps before leave it. A step with no items has no samples.
  Timing graph{};               ///< All steps as one graph.
};

struct Measurement {
  ChosenTimer timer{};
  Timing timing{};
  std::vector<ReferenceTiming> references{};
  detail::LaunchStages stages{};
  Replay replay{};
  std::optional<double> in_a_row_us{};  ///< See `time_in_a_row`.
  std::optional<Throughput> throughput{};
  std::optional<StepTimings> by_step{};
};

/// Throws `kernel_fault` and `timed_out`.
[[nodiscard]] Measurement take_measurement(const Device& device, const Job& job,
                                           std::span<const ReferenceJob> references, const Workload& workload,
                                           const ChosenTimer& timer, const BenchSpec& spec);

}  // namespace cukload::job
