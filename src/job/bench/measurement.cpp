#include "job/bench/measurement.hpp"

#include "measure/activity.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <memory>

namespace cukload::job {
namespace {

using detail::Timer;

detail::SamplingOptions sampling_options(const ChosenTimer& timer, const BenchSpec& spec) {
  return {.timing = {.max_seconds = spec.max_seconds, .cold_cache = !spec.warm_cache},
          .timer = timer.kind,
          .timeout_seconds = spec.timeout_seconds};
}

/// CUPTI can start and yet record nothing, as under another profiler.
std::vector<Timing> sample_or_fall_back(const Device& device, std::span<const TimedWork> works, const BenchSpec& spec,
                                        ChosenTimer& timer) {
  try {
    return detail::sample(device, works, sampling_options(timer, spec));
  } catch (const Error& error) {
    const bool may_fall_back = timer.kind == Timer::cupti && spec.timer == TimerChoice::automatic;
    if (error.code() != ErrorCode::unavailable || !may_fall_back) throw;
    timer = {.kind = Timer::events, .reason = error.what()};
  }
  return detail::sample(device, works, sampling_options(timer, spec));
}

Measurement time_launches(TimedJobs& jobs, const Job& job, std::span<const ReferenceJob> references,
                          const ChosenTimer& timer, const BenchSpec& spec) {
  std::vector<TimedWork> works{jobs.add(job)};
  for (const ReferenceJob& reference : references) works.push_back(jobs.add(reference.job));

  Measurement measurement{.timer = timer};
  const std::vector<Timing> timings = sample_or_fall_back(jobs.device(), works, spec, measurement.timer);
  measurement.timing = timings.front();
  for (std::size_t i = 0; i < references.size(); ++i) {
    ReferenceTiming timed{.label = references[i].label, .timing = timings[i + 1]};
    if (measurement.timing.us.p50 > 0) {
      timed.ratio = detail::paired_ratio(timed.timing.samples_us, measurement.timing.samples_us);
    }
    measurement.references.push_back(std::move(timed));
  }

  detail::SamplingOptions briefly = sampling_options(measurement.timer, spec);
  briefly.timing.max_seconds = std::min(briefly.timing.max_seconds, 0.1);
  measurement.stages = detail::median_stages(detail::sample_stages(jobs.device(), works.front(), briefly));
  Batch batch{works.data()};
  measurement.replay = compare_replay(jobs, job, batch, measurement.timing.us.p50);
  measurement.in_a_row_us = time_in_a_row(jobs, job, batch, measurement.timing.us.p50, briefly);
  jobs.check_guards();
  return measurement;
}

Measurement load_and_time(const Device& device, const Job& job, std::span<const ReferenceJob> references,
                          const ChosenTimer& timer, const BenchSpec& spec) {
  auto jobs = std::make_unique<TimedJobs>(device, spec.timeout_seconds);
  try {
    return time_launches(*jobs, job, references, timer, spec);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::timed_out) {
      // Only the process's exit ends the kernel.
      [[maybe_unused]] static const TimedJobs* const abandoned = jobs.release();
    }
    throw;
  }
}

}  // namespace

ChosenTimer choose_timer(TimerChoice choice, bool is_dry_run) {
  if (choice == TimerChoice::events) return {.kind = Timer::events, .reason = "--timer events was given"};
  const detail::ActivitySupport support = is_dry_run ? detail::probe_activity() : detail::start_activity();
  const bool is_demanded = choice == TimerChoice::cupti;
  if (support.available) {
    return {.kind = Timer::cupti, .reason = is_demanded ? "--timer cupti was given" : "CUPTI was found"};
  }
  if (is_demanded) detail::fail(ErrorCode::unavailable, "--timer cupti can't be met: {}", support.reason);
  return {.kind = Timer::events, .reason = support.reason};
}

Measurement take_measurement(const Device& device, const Job& job, std::span<const ReferenceJob> references,
                             const Workload& workload, const ChosenTimer& timer, const BenchSpec& spec) {
  const CurrentContext current(device);
  Measurement measurement = load_and_time(device, job, references, timer, spec);
  const double kernel_us = measurement.timing.us.p50;
  if (kernel_us > 0 && (workload.bytes > 0 || workload.flops)) {
    measurement.throughput = throughput_of(workload, find_peak_rates(device, job, workload, spec), kernel_us);
  }
  return measurement;
}

}  // namespace cukload::job
