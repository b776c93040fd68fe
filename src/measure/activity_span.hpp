#pragma once

#include "measure/activity.hpp"

#include <cstdint>
#include <optional>
#include <span>

namespace cukload::detail {

/// The times of all the work under one tag: the earliest of each start time, and the latest of each end time. 0 means
/// unknown.
struct ActivitySpan {
  std::uint64_t api_start = 0;
  std::uint64_t api_end = 0;
  std::uint64_t queued = 0;
  std::uint64_t submitted = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool several_calls = false;
};

[[nodiscard]] std::optional<ActivitySpan> span_of(std::span<const Activity> records, std::uint64_t tag);

/// The result is negative if `to` is earlier. The subtraction is done in integers, because a double can't hold a
/// timestamp to the nanosecond.
[[nodiscard]] constexpr double microseconds_between(std::uint64_t from, std::uint64_t to) noexcept {
  return static_cast<double>(static_cast<std::int64_t>(to - from)) / 1e3;
}

}  // namespace cukload::detail
