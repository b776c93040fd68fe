#pragma once

#include "runtime/context.hpp"
#include "support/phase_timer.hpp"

#include <atomic>

namespace cukload::detail {

/// Offers a handle's first wait after a launch to the context's costs. Later waits read no clock and take no lock.
class FirstWait {
public:
  template <class Wait>
  void around(Context& context, const Wait& wait) {
    if (is_over_.load(std::memory_order_relaxed) || context.launch_log().is_empty()) {
      wait();
      return;
    }
    const PhaseTimer timer(Phase::first_wait);
    wait();
    context.record_first(timer.stop());
    is_over_.store(true, std::memory_order_relaxed);
  }

private:
  std::atomic<bool> is_over_ = false;
};

}  // namespace cukload::detail
