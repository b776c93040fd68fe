#pragma once

namespace cukload::job {

/// `bench` and `profile` call a unit the bottleneck once it reaches this share of its peak.
inline constexpr double busy_share = 0.6;

}  // namespace cukload::job
