#include "job/run/timed_work.hpp"

#include <cukload/stream.hpp>

namespace cukload::job {

TimedWork timed_work(const Device& device, const LoadedJob& loaded) {
  struct Copy {
    Memory to;
    Memory from;
  };
  std::vector<Copy> copies;
  for (const LoadedJob::ChangedMemory& change : loaded.changes()) {
    copies.push_back({.to = change.memory, .from = device.upload(change.before)});
  }
  const auto restore = [device, copies](StreamView view) {
    const Stream stream = Stream::borrow(device, view);
    for (const Copy& copy : copies) stream.copy(copy.to, copy.from);
  };
  return {.launch = [&loaded](StreamView stream) { loaded.launch(stream); }, .restore = restore};
}

}  // namespace cukload::job
