#pragma once

#include <cukload/export.hpp>
#include <cukload/native.hpp>

#include <memory>

namespace cukload {

namespace detail {
class EventState;
struct Access;
}  // namespace detail

class Device;

/// Fields are only ever appended.
struct EventOptions {
  bool timing = false;  ///< Needed for `ms_since`. Timing makes recording the event slower.
  bool sleep = false;   ///< `synchronize` gives up the processor instead of spinning.
};

/// A point in a stream's work. Copies share the event, and any thread may use them.
class CUKLOAD_API Event {
public:
  explicit Event(const Device& device, const EventOptions& options = {});
  /// The application's own `CUevent` or `cudaEvent_t`, which must outlive every copy of the `Event`.
  [[nodiscard]] static Event borrow(const Device& device, CUevent_st* event);

  /// Marks the end of the work that is now queued on `stream`, replacing any earlier mark. Doesn't wait.
  void record(StreamView stream) const;
  /// Whether the work before the mark has ended. Doesn't wait.
  [[nodiscard]] bool is_done() const;
  /// Waits for the work before the mark.
  void synchronize() const;
  /// The GPU's time from `start`'s mark to this event's mark. Waits for both events.
  [[nodiscard]] double ms_since(const Event& start) const;

  /// The `CUevent`.
  [[nodiscard]] CUevent_st* native() const noexcept;

private:
  friend struct detail::Access;
  explicit Event(std::shared_ptr<detail::EventState> state) noexcept;

  std::shared_ptr<detail::EventState> state_;
};

}  // namespace cukload
