#pragma once

#include "job/startup/account.hpp"

namespace cukload::job {

/// Divides the time from `start_ms` to `end_ms` among the calls, which are in order of their starts. Where calls
/// overlap, the one that began last gets the time. What no call takes is named by the call that follows.
[[nodiscard]] std::vector<StartupCost> partition(std::span<const StartupCost> calls, double start_ms, double end_ms,
                                                 std::optional<double> ready_ms);

}  // namespace cukload::job
