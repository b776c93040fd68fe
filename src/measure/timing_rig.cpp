#include "measure/timing_rig.hpp"

#include "measure/activity.hpp"
#include "measure/activity_span.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace cukload::detail {
namespace {

constexpr std::size_t calibration_samples = 31;
constexpr int attempts = 3;

/// Calibration times an empty kernel between two events, and can't separate the kernel's time from the events'
/// overhead. This much is attributed to the kernel, which is about what CUPTI measures for an empty kernel.
constexpr double empty_kernel_us = 0.5;

}  // namespace

void check_options(const SamplingOptions& options) {
  const TimingOptions& timing = options.timing;
  const auto require = [](bool holds, std::string_view name, double value, std::string_view rule) {
    if (!holds) fail(ErrorCode::bad_option, "can't time with {} = {}: it must be {}", name, value, rule);
  };
  require(timing.max_seconds >= 0, "max_seconds", timing.max_seconds, "0 or more");
  require(timing.precision >= 0, "precision", timing.precision, "0 or more");
  require(timing.max_samples > 0, "max_samples", 0, "1 or more");
  const double timeout = options.timeout_seconds.value_or(1);
  require(timeout > 0, "timeout_seconds", timeout, "above 0");
  if (options.timer == Timer::cupti && !activity_started()) {
    fail(ErrorCode::unavailable, "can't time with CUPTI, which isn't recording; time with events");
  }
}

void wait_within(const Event& event, std::optional<double> seconds) {
  if (!seconds) {
    event.synchronize();
    return;
  }
  const double start_ms = now_ms();
  while (!event.is_done()) {
    const double waited_ms = now_ms() - start_ms;
    if (waited_ms > *seconds * 1e3) {
      fail(ErrorCode::timed_out, "the kernel timed out: it was still running after {} s", *seconds);
    }
    if (waited_ms > 1) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

std::uint64_t new_activity_tag() noexcept {
  static std::atomic<std::uint64_t> last = housekeeping_tag;
  return ++last;
}

TimingRig::TimingRig(const Device& device, const SamplingOptions& options)
    : device_(device),
      options_(options),
      kernels_(std::make_unique<TimerKernels>(Access::context(device), options.timing.cold_cache)),
      stream_(device) {}

TimingRig::~TimingRig() {
  // Freeing would wait for the kernel that never ends. A leak checker can still reach what is kept here.
  static std::atomic<const TimerKernels*> abandoned;
  if (has_hung_) abandoned = kernels_.release();
}

void TimingRig::queue(const TimedWork& work, std::size_t index, bool blocked) {
  if (index == slots_.size()) {
    slots_.push_back({.start = Event(device_, {.timing = true}), .end = Event(device_, {.timing = true})});
  }
  SampleSlot& slot = slots_[index];
  slot.tag = new_activity_tag();
  {
    const ActivityTag tag(housekeeping_tag);
    if (work.restore) work.restore(stream_);
    kernels_->evict(stream_.native());
    if (options_.lead_in) options_.lead_in(work, stream_);
    if (blocked) kernels_->block(stream_.native());
  }
  try {
    if (options_.timer == Timer::events) slot.start.record(stream_);
    const ActivityTag tag(slot.tag);
    work.launch(stream_);
    slot.end.record(stream_);
  } catch (...) {
    kernels_->unblock();
    throw;
  }
  kernels_->unblock();
}

void TimingRig::wait_for(std::size_t count) {
  try {
    for (const SampleSlot& slot : std::span(slots_).first(count)) wait_within(slot.end, options_.timeout_seconds);
  } catch (const Error& error) {
    has_hung_ = error.code() == ErrorCode::timed_out;
    throw;
  }
}

/// Returns false if a blocking kernel timed out, in which case the samples may include the host's time.
bool TimingRig::try_running(std::span<const TimedWork* const> works, const std::function<void()>& meanwhile) {
  std::size_t queued = 0;
  bool expired = false;
  for (; queued < works.size() && !expired; ++queued) {
    queue(*works[queued], queued, blocks_);
    expired = kernels_->take_expiry();
  }
  if (meanwhile) meanwhile();
  wait_for(queued);
  return !kernels_->take_expiry() && !expired;
}

void TimingRig::run(std::span<const TimedWork* const> works, const std::function<void()>& meanwhile) {
  // Another thread that loads or frees can hold a launch up by chance.
  for (int attempt = 0; attempt < attempts; ++attempt) {
    if (try_running(works, meanwhile)) return;
  }
  fail(ErrorCode::bad_argument,
       "can't time the work: it couldn't be queued within a second while its stream was held up. It must not wait "
       "for the GPU, CUDA_LAUNCH_BLOCKING must be off, and many hundreds of launches must be recorded as a graph");
}

void TimingRig::prepare(std::span<const TimedWork> works) {
  for (std::size_t i = 0; i < works.size(); ++i) {
    queue(works[i], i, false);
    wait_for(i + 1);
  }
  if (options_.timer == Timer::events) {
    calibrate();
    return;
  }
  // With CUPTI, the host's time can enter a sample only between two API calls, so work of one call needs no blocking
  // kernel.
  const std::vector<Activity> records = drain_activity();
  blocks_ = std::ranges::any_of(slots_, [&records](const SampleSlot& slot) {
    const std::optional<ActivitySpan> span = span_of(records, slot.tag);
    return span && span->several_calls;
  });
}

void TimingRig::calibrate() {
  const TimedWork empty{.launch = [this](StreamView stream) {
    const ActivityTag tag(housekeeping_tag);
    kernels_->launch_empty(stream.native());
  }};
  queue(empty, 0, false);
  wait_for(1);
  run(std::vector(calibration_samples, &empty), {});
  empty_pair_us_ = distribution(read_events(calibration_samples)).p50;
}

std::vector<double> TimingRig::read_events(std::size_t count) const {
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i) samples[i] = slots_[i].end.ms_since(slots_[i].start) * 1e3;
  return samples;
}

std::vector<double> TimingRig::read_activity(std::size_t count) const {
  const std::vector<Activity> records = drain_activity();
  std::vector<double> samples(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<ActivitySpan> span = span_of(records, slots_[i].tag);
    if (!span) {
      fail(ErrorCode::unavailable,
           "CUPTI has no record of the work: it launches nothing, another profiler is attached, or this GPU can't be "
           "traced. Time with events");
    }
    samples[i] = microseconds_between(span->start, span->end);
  }
  return samples;
}

std::vector<double> TimingRig::take(std::span<const TimedWork* const> works, const std::function<void()>& meanwhile) {
  run(works, meanwhile);
  if (options_.timer == Timer::cupti) {
    stream_.synchronize();
    return read_activity(works.size());
  }
  std::vector<double> samples = read_events(works.size());
  for (double& sample : samples) sample = std::max(sample - empty_pair_us_, 0.0) + empty_kernel_us;
  return samples;
}

}  // namespace cukload::detail
