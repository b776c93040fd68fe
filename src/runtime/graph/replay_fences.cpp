#include "runtime/graph/replay_fences.hpp"

#include <algorithm>
#include <iterator>

namespace cukload::detail {

void ReplayFences::upload(CUgraphExec graph) {
  Context& context = *stream_.context();
  context.check(context.cuda().cuGraphUpload(graph, stream_.handle()), "upload a graph");
}

std::vector<Owner>& ReplayFences::retained_until_replayed(CUgraphExec graph, std::uint64_t replays) {
  if (fences_.empty() || fences_.back().replays != replays) {
    // The streams of earlier replays may be gone by now. But the driver orders an upload after every earlier launch of
    // the graph on any stream, so an event after an upload covers all those replays.
    auto event = std::make_unique<EventState>(stream_.context(), EventOptions{});
    upload(graph);
    event->record(stream_.handle());
    fences_.push_back({.event = std::move(event), .replays = replays});
  }
  return fences_.back().owners;
}

void ReplayFences::take_oldest(std::vector<Owner>& into) {
  std::ranges::move(fences_.front().owners, std::back_inserter(into));
  fences_.pop_front();
}

void ReplayFences::take_finished(std::vector<Owner>& into) {
  while (!fences_.empty() && fences_.front().event->is_done()) take_oldest(into);
}

void ReplayFences::take_all(std::vector<Owner>& into) {
  while (!fences_.empty()) take_oldest(into);
}

}  // namespace cukload::detail
