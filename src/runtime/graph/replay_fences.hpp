#pragma once

#include "runtime/event_state.hpp"
#include "runtime/graph/recorded.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace cukload::detail {

/// Keeps alive the buffers that an update removed from a graph, until the replays queued before the update have ended.
/// There is at most one fence for each replay, and fences add nothing to the cost of a replay.
class ReplayFences {
public:
  explicit ReplayFences(const std::shared_ptr<Context>& context) : stream_(context, StreamOptions{}) {}

  /// Queues the upload of `graph`, on a stream that has no other work.
  void upload(CUgraphExec graph);

  /// Returns a list whose owners are kept until the replays queued so far have ended. `replays` is the running count of
  /// replays.
  [[nodiscard]] std::vector<Owner>& retained_until_replayed(CUgraphExec graph, std::uint64_t replays);
  /// Moves the owners that no replay needs any more to `into`, without waiting.
  void take_finished(std::vector<Owner>& into);
  void take_all(std::vector<Owner>& into);

private:
  struct Fence {
    std::unique_ptr<EventState> event{};
    std::uint64_t replays = 0;
    std::vector<Owner> owners{};
  };

  void take_oldest(std::vector<Owner>& into);

  StreamState stream_;
  std::deque<Fence> fences_;
};

}  // namespace cukload::detail
