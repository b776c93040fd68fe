#include "job/bench/timed_jobs.hpp"

#include "job/run/timed_work.hpp"
#include "support/fail.hpp"

#include <chrono>

namespace cukload::job {

TimedJobs::TimedJobs(const Device& device, std::optional<double> timeout_seconds)
    : device_(device), timeout_seconds_(timeout_seconds), stream_(device) {}

const TimedWork& TimedJobs::add(const Job& job) {
  LoadedJob& loaded = loaded_.emplace_back(device_, job);
  loaded.settle_shapes();
  loaded.allocate();
  loaded.upload();
  loaded.remember_globals();
  device_.synchronize();
  loaded.launch(stream_);
  wait(1);
  return works_.emplace_back(timed_work(device_, loaded));
}

const Graph& TimedJobs::record(const std::function<void()>& work) {
  return graphs_.emplace_back(Graph::record(stream_, work));
}

void TimedJobs::wait(std::size_t launches) const {
  const auto start = std::chrono::steady_clock::now();
  while (!stream_.is_done()) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (timeout_seconds_ && waited.count() > *timeout_seconds_ * static_cast<double>(launches)) {
      detail::fail(ErrorCode::timed_out, "the kernel timed out: it was still running after {} s", *timeout_seconds_);
    }
  }
}

void TimedJobs::check_guards() const {
  for (const LoadedJob& loaded : loaded_) loaded.check_guards();
}

}  // namespace cukload::job
