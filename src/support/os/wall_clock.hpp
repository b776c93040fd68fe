#pragma once

#include <ctime>

namespace cukload::detail {

/// The clock of file timestamps. This clock may jump, so don't measure durations with it.
[[nodiscard]] inline timespec wall_time() noexcept {
  timespec now{};
  ::clock_gettime(CLOCK_REALTIME, &now);
  return now;
}

[[nodiscard]] inline double to_seconds(const timespec& time) noexcept {
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

[[nodiscard]] inline double wall_seconds() noexcept { return to_seconds(wall_time()); }

}  // namespace cukload::detail
