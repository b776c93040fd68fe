#pragma once

#include "runtime/event_state.hpp"
#include "runtime/graph/recorded.hpp"

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

namespace cukload::detail {

/// Holds what an update took out of a graph until the replays that were queued before it have ended.
/// There is at most one fence for each replay, and a replay itself pays nothing for them.
class ReplayFences {
public:
  explicit ReplayFences(const std::shared_ptr<Context>& context) : stream_(context, StreamOptions{}) {}

  /// Queues the upload of `graph`, on a stream that has no other work.
  void upload(CUgraphExec graph);

  /// Where to put what must outlast the replays queued so far, of which `replays` is a count that never repeats.
  [[nodiscard]] std::vector<Owner>& retained_until_replayed(CUgraphExec graph, std::uint64_t replays);
  /// Moves what no replay needs any more to `into`. It doesn't wait.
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
