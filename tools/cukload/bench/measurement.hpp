#pragma once

// All that `bench` does on the GPU after the first launch.

#include <cukload/timing.hpp>

#include "against/reference.hpp"
#include "bench/replay.hpp"
#include "bench/roofline.hpp"
#include "measure/sampling.hpp"
#include "measure/statistics.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

struct ChosenTimer {
  detail::Timer kind = detail::Timer::events;
  std::string reason{};

  [[nodiscard]] const char* name() const noexcept { return kind == detail::Timer::cupti ? "cupti" : "events"; }
};

/// Starts CUPTI if it is to be used, so call it before the `GpuStartup`. Throws `unavailable` if it is demanded and
/// missing.
[[nodiscard]] ChosenTimer choose_timer(const Options& options);

struct Rival {
  std::string label{};
  Timing timing{};
  std::optional<detail::Ratio> ratio{};  ///< Its time over the kernel's; nothing if that was too short to read.
};

struct Measurement {
  ChosenTimer timer{};
  Timing timing{};
  std::vector<Rival> rivals{};
  detail::LaunchStages stages{};
  Replay replay{};
  std::optional<double> in_a_row_us{};  ///< See `time_in_a_row`.
  std::optional<Throughput> throughput{};
};

/// What the kernels print meanwhile is dropped. Throws `kernel_fault` and `timed_out`.
[[nodiscard]] Measurement take_measurement(const Device& device, const Job& job,
                                           std::span<const ReferenceJob> references, const Workload& workload,
                                           const ChosenTimer& timer, const Options& options);

}  // namespace cukload::cli
