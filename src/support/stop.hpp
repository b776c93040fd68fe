#pragma once

#include <atomic>
#include <limits>
#include <string_view>

namespace cukload::detail {

/// Tells long work to give up: because someone cancelled it, or because its time has run out.
/// Work polls it, at least every `poll_ms`. Any thread may use it.
class Stop {
public:
  static constexpr int poll_ms = 10;

  void cancel() noexcept { cancelled_.store(true); }
  /// Starts the clock. 0 sets no limit.
  void allow_seconds(double seconds) noexcept;

  [[nodiscard]] bool requested() const noexcept;
  /// Throws `cancelled` or `timed_out` if a stop is requested. `work` reads like "compiling k.cu".
  void check(std::string_view work) const;

private:
  std::atomic<bool> cancelled_ = false;
  std::atomic<double> seconds_ = 0;
  std::atomic<double> deadline_ms_ = std::numeric_limits<double>::infinity();
};

}  // namespace cukload::detail
