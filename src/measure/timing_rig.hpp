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

/// Waits for an event, and throws `timed_out` after `seconds`.
void wait_within(const Event& event, std::optional<double> seconds);

/// A tag for `ActivityTag` that nothing else in the process has.
[[nodiscard]] std::uint64_t new_activity_tag() noexcept;

/// Takes samples on a stream of its own. The context must be current.
class TimingRig {
public:
  TimingRig(const Device& device, const SamplingOptions& options);
  TimingRig(const TimingRig&) = delete;
  TimingRig(TimingRig&&) = delete;
  TimingRig& operator=(const TimingRig&) = delete;
  TimingRig& operator=(TimingRig&&) = delete;
  ~TimingRig();

  /// Runs each work once on an unblocked stream, then measures the timer's own overhead. A first launch may wait for
  /// the whole GPU, so it would stall behind a blocking kernel.
  void prepare(std::span<const TimedWork> works);

  /// Takes one sample of each work, in microseconds. `meanwhile` is called after all the samples are queued.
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
