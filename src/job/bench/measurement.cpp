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

std::vector<Timing> time_each_step(const TimedJobs& jobs, const TimedWork& whole, detail::SamplingOptions options) {
  const LoadedJob& loaded = jobs.first();
  std::vector<std::size_t> steps;
  std::vector<TimedWork> works;
  for (std::size_t step = 0; step < loaded.launches().size(); ++step) {
    if (loaded.launches()[step].shape.grid.x == 0) continue;
    steps.push_back(step);
    works.push_back({.launch = [&loaded, step](StreamView stream) { loaded.launch(step, step + 1, stream); },
                     .restore = whole.restore});
  }
  options.lead_in = [&](const TimedWork& work, StreamView stream) {
    const auto own = std::ranges::find(works, &work, [](const TimedWork& each) { return &each; });
    if (own != works.end()) loaded.launch(0, steps[static_cast<std::size_t>(own - works.begin())], stream);
  };
  std::vector<Timing> sampled = detail::sample(jobs.device(), works, options);
  std::vector<Timing> timings(loaded.launches().size());
  for (std::size_t i = 0; i < steps.size(); ++i) timings[steps[i]] = std::move(sampled[i]);
  return timings;
}

/// A function runs in a process of its own, so its samples can't take turns with the kernel's.
ReferenceTiming time_function(const ReferenceJob& reference, const Job& job, const Timing& kernel,
                              const BenchSpec& spec) {
  ReferenceTiming timed{.label = reference.label, .timing = reference.function->time(job, spec)};
  if (kernel.us.p50 > 0 && !timed.timing.samples_us.empty())
    timed.ratio = detail::compare_runs(kernel.samples_us, timed.timing.samples_us).ratio;
  return timed;
}

Measurement time_launches(TimedJobs& jobs, const Job& job, std::span<const ReferenceJob> references,
                          const ChosenTimer& timer, const BenchSpec& spec) {
  std::vector<TimedWork> works{jobs.add(job)};
  for (const ReferenceJob& reference : references) {
    if (reference.has_kernels()) works.push_back(jobs.add(reference.job));
  }
  if (job.launches.size() > 1) {
    const Graph& graph = jobs.record([&] { works.front().launch(jobs.stream()); });
    works.push_back(
        {.launch = [&graph](StreamView stream) { graph.launch(stream); }, .restore = works.front().restore});
  }

  Measurement measurement{.timer = timer};
  const std::vector<Timing> timings = sample_or_fall_back(jobs.device(), works, spec, measurement.timer);
  auto next = timings.begin();
  measurement.timing = *next++;
  for (const ReferenceJob& reference : references) {
    if (reference.is_capture()) continue;
    if (reference.function) {
      measurement.references.push_back(time_function(reference, job, measurement.timing, spec));
      continue;
    }
    ReferenceTiming& timed =
        measurement.references.emplace_back(ReferenceTiming{.label = reference.label, .timing = *next++});
    if (measurement.timing.us.p50 > 0)
      timed.ratio = detail::paired_ratio(timed.timing.samples_us, measurement.timing.samples_us);
  }
  if (job.launches.size() > 1) {
    measurement.by_step = {.steps = time_each_step(jobs, works.front(), sampling_options(measurement.timer, spec)),
                           .graph = timings.back()};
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
