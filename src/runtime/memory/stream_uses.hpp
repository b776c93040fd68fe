#pragma once

#include "runtime/stream_state.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// Tracks the queued work that uses one block of pinned memory. Usually the application's own wait for the stream shows
/// that the work has ended, which needs no driver call. Otherwise an event is recorded and queried.
class StreamUses {
public:
  /// Call it after queuing the work.
  void add(const std::shared_ptr<StreamState>& stream);
  /// Call this when the block is dropped, to release the streams. Returns true if no work is in flight.
  [[nodiscard]] bool close() noexcept;
  [[nodiscard]] bool have_ended(Context& context);
  /// Throws `bad_capture` if the wait would invalidate a capture.
  void wait(Context& context);
  /// The context must be current.
  void destroy_events(const Driver& cuda) noexcept;

private:
  struct StreamUse {
    std::weak_ptr<StreamState> stream{};
    std::shared_ptr<StreamState> kept{};  ///< Keeps the stream alive for recording an event.
    std::uint64_t ticket = 0;
    CUevent event = nullptr;  ///< Kept when the use ends, for the next use.
    bool is_marked = false;   ///< The event has been recorded after the work.
    bool is_open = false;

    [[nodiscard]] bool has_passed();
    [[nodiscard]] bool has_ended(Context& context);
    void mark();
    void end() noexcept { *this = {.event = event}; }
  };

  [[nodiscard]] StreamUse& entry_for(const std::shared_ptr<StreamState>& stream);

  std::mutex mutex_;
  std::vector<StreamUse> uses_;
};

}  // namespace cukload::detail
