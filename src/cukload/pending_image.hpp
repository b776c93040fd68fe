#pragma once

#include <cukload/export.hpp>
#include <cukload/image.hpp>

#include <memory>

namespace cukload {

namespace detail {
class PendingState;
struct Access;
}  // namespace detail

/// A compile that is queued or under way. Copies share it, and dropping the last one cancels it and waits for
/// it to stop: a moment with a worker, but up to the whole compile without one.
class CUKLOAD_API PendingImage {
public:
  /// Waits, then gives the image or throws what the compile threw, as often as it is called.
  [[nodiscard]] Image get() const;
  /// Whether `get` would return or throw at once. It doesn't wait.
  [[nodiscard]] bool ready() const;
  /// Waits for at most that long, and returns `ready()`.
  [[nodiscard]] bool wait_for(double seconds) const;
  /// Makes `get` throw `cancelled`, unless the compile has already ended. It doesn't wait.
  void cancel() const;

private:
  friend struct detail::Access;
  explicit PendingImage(std::shared_ptr<detail::PendingState> state) noexcept;

  std::shared_ptr<detail::PendingState> state_;
};

}  // namespace cukload
