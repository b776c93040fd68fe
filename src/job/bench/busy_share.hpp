#pragma once

namespace cukload::job {

/// For both `bench` and `profile`, a unit bounds a kernel from this share of its peak on.
inline constexpr double busy_share = 0.6;

}  // namespace cukload::job
