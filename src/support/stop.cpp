#include "support/stop.hpp"

#include "support/fail.hpp"
#include "support/phase_timer.hpp"

namespace cukload::detail {

void Stop::allow_seconds(double seconds) noexcept {
  if (seconds <= 0) return;
  seconds_.store(seconds);
  deadline_ms_.store(now_ms() + 1000 * seconds);
}

bool Stop::requested() const noexcept { return cancelled_.load() || now_ms() >= deadline_ms_.load(); }

void Stop::check(std::string_view work) const {
  if (cancelled_.load()) fail(ErrorCode::cancelled, "{} was cancelled", work);
  if (requested()) fail(ErrorCode::timed_out, "{} timed out after {} s", work, seconds_.load());
}

}  // namespace cukload::detail
