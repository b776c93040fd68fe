#include "measure/activity.hpp"
#include "measure/activity_span.hpp"
#include "measure/sampling.hpp"
#include "measure/timing_rig.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

constexpr std::size_t least_stage_samples = 3;

/// Launches on a stream with nothing ahead, and reads the host's clock.
class IdleLauncher {
public:
  IdleLauncher(const Device& device, std::optional<double> timeout_seconds)
      : stream_(device), mark_(device), timeout_seconds_(timeout_seconds) {}

  [[nodiscard]] LaunchStages launch(const TimedWork& work, std::uint64_t tag) const {
    if (work.restore) {
      const ActivityTag restoring(housekeeping_tag);
      work.restore(stream_);
      wait();
    }
    const ActivityTag launching(tag);
    const double start_ms = now_ms();
    work.launch(stream_);
    const double returned_ms = now_ms();
    wait();
    return {.api_us = (returned_ms - start_ms) * 1e3, .done_us = (now_ms() - start_ms) * 1e3};
  }

private:
  void wait() const {
    if (timeout_seconds_) {
      mark_.record(stream_);
      wait_within(mark_, timeout_seconds_);
    } else {
      stream_.synchronize();
    }
  }

  Stream stream_;
  Event mark_;
  std::optional<double> timeout_seconds_;
};

void add_activity(LaunchStages& stages, const ActivitySpan& span) {
  if (span.api_start == 0) return;
  const auto since_call = [&span](std::uint64_t time) {
    return time == 0 ? std::nullopt : std::optional(microseconds_between(span.api_start, time));
  };
  stages.api_us = since_call(span.api_end).value_or(stages.api_us);
  stages.queued_us = since_call(span.queued);
  stages.submitted_us = since_call(span.submitted);
  stages.started_us = since_call(span.start);
  stages.ended_us = since_call(span.end);
}

template <class Stage>
std::optional<double> median_of(std::span<const LaunchStages> samples, Stage LaunchStages::* stage) {
  std::vector<double> known;
  for (const LaunchStages& stages : samples) {
    if (const std::optional<double> value = stages.*stage) known.push_back(*value);
  }
  return known.size() * 2 < samples.size() ? std::nullopt : std::optional(distribution(known).p50);
}

}  // namespace

std::vector<LaunchStages> sample_stages(const Device& device, const TimedWork& work, const SamplingOptions& options) {
  check_options(options);
  if (!work.launch) fail(ErrorCode::bad_argument, "can't time the work: its launch is empty");
  Context& context = *Access::context(device);
  context.synchronize("time a launch");
  const Context::Scope scope(context);
  const IdleLauncher launcher(device, options.timeout_seconds);
  // A stream's first launch is slower than the rest.
  static_cast<void>(launcher.launch(work, new_activity_tag()));

  const std::size_t most =
      std::min(std::max(options.timing.min_samples, least_stage_samples), options.timing.max_samples);
  const double end_ms = now_ms() + (options.timing.max_seconds * 1e3);
  std::vector<LaunchStages> samples;
  std::vector<std::uint64_t> tags;
  while (samples.size() < most && (samples.size() < least_stage_samples || now_ms() < end_ms)) {
    tags.push_back(new_activity_tag());
    samples.push_back(launcher.launch(work, tags.back()));
  }
  if (options.timer == Timer::cupti) {
    const std::vector<Activity> records = drain_activity();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (const auto span = span_of(records, tags[i])) add_activity(samples[i], *span);
    }
  }
  return samples;
}

LaunchStages median_stages(std::span<const LaunchStages> samples) {
  if (samples.empty()) fail(ErrorCode::bad_argument, "can't summarise no launches");
  return {.api_us = median_of(samples, &LaunchStages::api_us).value_or(0),
          .done_us = median_of(samples, &LaunchStages::done_us).value_or(0),
          .queued_us = median_of(samples, &LaunchStages::queued_us),
          .submitted_us = median_of(samples, &LaunchStages::submitted_us),
          .started_us = median_of(samples, &LaunchStages::started_us),
          .ended_us = median_of(samples, &LaunchStages::ended_us)};
}

}  // namespace cukload::detail
