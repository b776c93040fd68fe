#include "bench/measurement.hpp"

#include "measure/activity.hpp"
#include "run/printf_capture.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <memory>

namespace cukload::cli {
namespace {

using detail::Timer;

detail::SamplingOptions sampling_options(const ChosenTimer& timer, const Options& options) {
  return {.timing = {.max_seconds = options.bench.max_seconds, .cold_cache = !options.bench.warm_cache},
          .timer = timer.kind,
          .timeout_seconds = options.timeout_seconds};
}

/// CUPTI can start and yet record nothing, as under another profiler.
std::vector<Timing> sample_or_fall_back(const Device& device, std::span<const TimedWork> works, const Options& options,
                                        ChosenTimer& timer) {
  try {
    return detail::sample(device, works, sampling_options(timer, options));
  } catch (const Error& error) {
    const bool may_fall_back = timer.kind == Timer::cupti && options.bench.timer == TimerChoice::automatic;
    if (error.code() != ErrorCode::unavailable || !may_fall_back) throw;
    timer = {.kind = Timer::events, .reason = error.what()};
  }
  return detail::sample(device, works, sampling_options(timer, options));
}

Measurement time_launches(Rig& rig, const Job& job, std::span<const ReferenceJob> references, const ChosenTimer& timer,
                          const Options& options) {
  std::vector<TimedWork> works{rig.add(job)};
  for (const ReferenceJob& reference : references) works.push_back(rig.add(reference.job));

  Measurement measurement{.timer = timer};
  const std::vector<Timing> timings = sample_or_fall_back(rig.device(), works, options, measurement.timer);
  measurement.timing = timings.front();
  for (std::size_t i = 0; i < references.size(); ++i) {
    Rival rival{.label = references[i].label, .timing = timings[i + 1]};
    if (measurement.timing.us.p50 > 0) {
      rival.ratio = detail::paired_ratio(rival.timing.samples_us, measurement.timing.samples_us);
    }
    measurement.rivals.push_back(std::move(rival));
  }

  detail::SamplingOptions briefly = sampling_options(measurement.timer, options);
  briefly.timing.max_seconds = std::min(briefly.timing.max_seconds, 0.1);
  measurement.stages = detail::median_stages(detail::sample_stages(rig.device(), works.front(), briefly));
  Batch batch{works.data()};
  measurement.replay = compare_replay(rig, job, batch, measurement.timing.us.p50);
  measurement.in_a_row_us = time_in_a_row(rig, job, batch, measurement.timing.us.p50, briefly);
  rig.check_guards();
  return measurement;
}

Measurement time_on_rig(const Device& device, const Job& job, std::span<const ReferenceJob> references,
                        const ChosenTimer& timer, const Options& options) {
  auto rig = std::make_unique<Rig>(device, options.timeout_seconds);
  try {
    return time_launches(*rig, job, references, timer, options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::timed_out) {
      // Only the process's exit ends the kernel.
      [[maybe_unused]] static const Rig* const abandoned = rig.release();
    }
    throw;
  }
}

}  // namespace

ChosenTimer choose_timer(const Options& options) {
  if (options.bench.timer == TimerChoice::events) return {.kind = Timer::events, .reason = "--timer events was given"};
  const detail::ActivitySupport support = options.dry_run ? detail::probe_activity() : detail::start_activity();
  const bool is_demanded = options.bench.timer == TimerChoice::cupti;
  if (support.available) {
    return {.kind = Timer::cupti, .reason = is_demanded ? "--timer cupti was given" : "CUPTI was found"};
  }
  if (is_demanded) detail::fail(ErrorCode::unavailable, "--timer cupti can't be met: {}", support.reason);
  return {.kind = Timer::events, .reason = support.reason};
}

Measurement take_measurement(const Device& device, const Job& job, std::span<const ReferenceJob> references,
                             const Workload& workload, const ChosenTimer& timer, const Options& options) {
  std::string dropped_output;
  const PrintfCapture capture(dropped_output);
  const CurrentContext current(device);
  Measurement measurement = time_on_rig(device, job, references, timer, options);
  const double kernel_us = measurement.timing.us.p50;
  if (kernel_us > 0 && (workload.bytes > 0 || workload.flops)) {
    measurement.throughput = throughput_of(workload, find_roofs(device, job, workload, options.bench), kernel_us);
  }
  return measurement;
}

}  // namespace cukload::cli
