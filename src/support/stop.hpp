#pragma once

#include <atomic>
#include <limits>
#include <string_view>

namespace cukload::detail {

/// A thread-safe request to give up, after a cancellation or a time-out. Long work polls it at least every `poll_ms`.
class Stop {
public:
  static constexpr int poll_ms = 10;

  void cancel() noexcept { cancelled_.store(true); }
  /// Sets the deadline to `seconds` from now. 0 sets no deadline.
  void allow_seconds(double seconds) noexcept;

  [[nodiscard]] bool requested() const noexcept;
  /// Throws `cancelled` or `timed_out` if a stop is requested. `work` describes the work in the message, such as
  /// "compiling k.cu".
  void check(std::string_view work) const;

private:
  std::atomic<bool> cancelled_ = false;
  std::atomic<double> seconds_ = 0;
  std::atomic<double> deadline_ms_ = std::numeric_limits<double>::infinity();
};

}  // namespace cukload::detail
