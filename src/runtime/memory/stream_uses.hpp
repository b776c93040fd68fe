#pragma once

#include "runtime/stream_state.hpp"

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace cukload::detail {

/// The queued work that uses one block of pinned memory. Usually a wait for the stream shows that it has ended,
/// and then no driver call is made. Otherwise an event does.
class StreamUses {
public:
  /// Call it after queuing the work.
  void add(const std::shared_ptr<StreamState>& stream);
  /// For when the block is dropped: lets go of the streams. True if nothing is in flight.
  [[nodiscard]] bool close() noexcept;
  [[nodiscard]] bool have_ended(Context& context);
  /// Throws `bad_capture` if the wait would spoil a capture.
  void wait(Context& context);
  /// Needs the context current.
  void destroy_events(const Driver& cuda) noexcept;

private:
  struct StreamUse {
    std::weak_ptr<StreamState> stream{};
    std::shared_ptr<StreamState> kept{};  ///< So that an event can still be recorded there.
    std::uint64_t ticket = 0;
    CUevent event = nullptr;  ///< Outlasts the use, for the next.
    bool is_marked = false;   ///< The event stands after the work.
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
