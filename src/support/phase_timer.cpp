#include "support/phase_timer.hpp"

#include <chrono>

namespace cukload::detail {

double now_ms() noexcept {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double, std::milli>(Clock::now() - origin).count();
}

}  // namespace cukload::detail
