#pragma once

#include <cukload/export.hpp>
#include <cukload/image.hpp>

#include <memory>

namespace cukload {

namespace detail {
class PendingState;
struct Access;
}  // namespace detail

/// A compile that is queued or under way. Copies share the compile. Dropping the last copy cancels the compile and
/// waits for it to stop, which takes a moment in a worker process, but up to the whole compile time in process.
class CUKLOAD_API PendingImage {
public:
  /// Waits, then returns the image or throws the compile's error. May be called any number of times.
  [[nodiscard]] Image get() const;
  /// Whether `get` would return or throw at once. Doesn't wait.
  [[nodiscard]] bool ready() const;
  /// Waits for at most `seconds`, and returns `ready()`.
  [[nodiscard]] bool wait_for(double seconds) const;
  /// Makes `get` throw `cancelled`, unless the compile has already ended. Doesn't wait.
  void cancel() const;

private:
  friend struct detail::Access;
  explicit PendingImage(std::shared_ptr<detail::PendingState> state) noexcept;

  std::shared_ptr<detail::PendingState> state_;
};

}  // namespace cukload
