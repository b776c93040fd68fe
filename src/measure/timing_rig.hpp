#pragma once

#include <cukload/device.hpp>
#include <cukload/stream.hpp>

#include "measure/sampling.hpp"
#include "measure/timer_kernels.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cukload::detail {

/// Throws `bad_option` for a value that makes no sense, and `unavailable` if the timer hasn't been started.
void check_options(const SamplingOptions& options);

/// Waits for an event's mark, or throws `timed_out`.
void wait_within(const Event& event, std::optional<double> seconds);

/// A tag for `ActivityTag` that nothing else in the process has.
[[nodiscard]] std::uint64_t new_activity_tag() noexcept;

/// Takes samples on a stream of its own. It needs the context current.
class TimingRig {
public:
  TimingRig(const Device& device, const SamplingOptions& options);
  TimingRig(const TimingRig&) = delete;
  TimingRig(TimingRig&&) = delete;
  TimingRig& operator=(const TimingRig&) = delete;
  TimingRig& operator=(TimingRig&&) = delete;
  ~TimingRig();

  /// Runs each once with nothing in its way, since a first launch may wait for the whole GPU, and so for a blocking
  /// kernel. Then measures what the timer itself adds.
  void prepare(std::span<const TimedWork> works);

  /// A sample of each, in microseconds. `meanwhile` is called once all are queued.
  [[nodiscard]] std::vector<double> take(std::span<const TimedWork* const> works,
                                         const std::function<void()>& meanwhile);

private:
  struct SampleSlot {
    Event start;
    Event end;
    std::uint64_t tag = 0;
  };

  void queue(const TimedWork& work, std::size_t index, bool blocked);
  [[nodiscard]] bool try_running(std::span<const TimedWork* const> works, const std::function<void()>& meanwhile);
  void run(std::span<const TimedWork* const> works, const std::function<void()>& meanwhile);
  void wait_for(std::size_t count);
  void calibrate();
  [[nodiscard]] std::vector<double> read_events(std::size_t count) const;
  [[nodiscard]] std::vector<double> read_activity(std::size_t count) const;

  Device device_;
  SamplingOptions options_;
  std::unique_ptr<TimerKernels> kernels_;
  Stream stream_;
  std::vector<SampleSlot> slots_;
  bool blocks_ = true;
  bool has_hung_ = false;
  double empty_pair_us_ = 0;
};

}  // namespace cukload::detail
