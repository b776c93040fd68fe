#pragma once

#include <cukload/graph.hpp>
#include <cukload/stream.hpp>
#include <cukload/timing.hpp>

#include "job/run/loaded_job.hpp"

#include <deque>
#include <functional>
#include <optional>

namespace cukload::job {

/// Owns everything that timing puts on the GPU. Leak it after a time-out, since freeing would wait for the hung kernel.
class TimedJobs {
public:
  TimedJobs(const Device& device, std::optional<double> timeout_seconds);

  /// Loads the job with buffers and globals of its own, and launches it once to see what it changes.
  [[nodiscard]] const TimedWork& add(const Job& job);
  /// The job that was added first.
  [[nodiscard]] const LoadedJob& first() const { return loaded_.front(); }
  [[nodiscard]] const Graph& record(const std::function<void()>& work);
  /// Polls until the stream is idle. Throws `timed_out` after `launches` times the time limit.
  void wait(std::size_t launches) const;
  /// Throws `kernel_fault` if any launch wrote beside a buffer.
  void check_guards() const;

  [[nodiscard]] const Device& device() const noexcept { return device_; }
  [[nodiscard]] const Stream& stream() const noexcept { return stream_; }

private:
  Device device_;
  std::optional<double> timeout_seconds_;
  Stream stream_;
  std::deque<LoadedJob> loaded_;
  std::deque<TimedWork> works_;
  std::deque<Graph> graphs_;
};

}  // namespace cukload::job
