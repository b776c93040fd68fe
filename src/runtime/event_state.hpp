#pragma once

#include <cukload/event.hpp>

#include "runtime/context.hpp"

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <string_view>

namespace cukload::detail {

/// The state of an `Event`.
class EventState {
public:
  /// Creates an event, and owns it.
  EventState(std::shared_ptr<Context> context, const EventOptions& options);
  /// Borrows the application's event.
  EventState(std::shared_ptr<Context> context, CUevent handle);
  EventState(const EventState&) = delete;
  EventState(EventState&&) = delete;
  EventState& operator=(const EventState&) = delete;
  EventState& operator=(EventState&&) = delete;
  ~EventState();

  [[nodiscard]] CUevent handle() const noexcept { return handle_; }

  void record(CUstream stream);
  [[nodiscard]] bool is_done();
  void synchronize();
  [[nodiscard]] double ms_since(EventState& start);
  /// Throws if the event was last recorded inside a graph recording that has since ended.
  void require_usable_mark() const;

private:
  static constexpr std::uint64_t no_recording = std::numeric_limits<std::uint64_t>::max();

  void refuse_recorded_mark(std::string_view action) const;

  std::shared_ptr<Context> context_;
  CUevent handle_ = nullptr;
  bool is_owned_;
  bool lacks_timing_ = false;
  /// The graph recording in which the event was last recorded. Not tracked for a borrowed event, which the application
  /// may record again without cukload knowing.
  std::atomic<std::uint64_t> recording_ = no_recording;
};

}  // namespace cukload::detail
