#include "job/bench/busy_share.hpp"
#include "output/console.hpp"
#include "support/costs.hpp"
#include "support/sort_stably.hpp"
#include "support/text.hpp"
#include "verbs/bench/histogram.hpp"
#include "verbs/bench/report.hpp"
#include "verbs/bench/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

/// Indented lines that fit a terminal.
std::string wrapped(std::span<const std::string> parts, std::string_view separator) {
  std::string text;
  std::string line;
  for (const std::string& part : parts) {
    if (!line.empty()) line += separator;
    if (!line.empty() && line.size() + part.size() > 96) {
      text.append("  ").append(detail::trim(line)).append("\n");
      line.clear();
    }
    line += part;
  }
  return text + "  " + line + '\n';
}

void print_sentence(std::string_view sentence) {
  const std::vector<std::string_view> words = detail::split(sentence, ' ');
  print(wrapped(std::vector<std::string>(words.begin(), words.end()), " "));
}

std::string timer_text(const job::ChosenTimer& timer) {
  if (timer.kind == detail::Timer::cupti) return "CUPTI's activity records";
  return fmt::format("events behind a blocking kernel: {}", timer.reason);
}

const char* cache_text(const job::BenchSpec& options) { return options.warm_cache ? "L2 warm" : "L2 cold"; }

std::optional<double> slower_in_a_row(const job::Measurement& measurement) {
  constexpr double noise = 1.03;
  return measurement.in_a_row_us > noise * measurement.timing.us.p50 ? measurement.in_a_row_us : std::nullopt;
}

void print_steady_state(const job::Measurement& measurement, const job::BenchSpec& options) {
  const Timing& timing = measurement.timing;
  const Distribution& us = timing.us;
  print_section(fmt::format("steady state: {}, {}, {}{}", detail::counted(us.count, "sample"), cache_text(options),
                            timing.stable ? "stable" : "not stable", timing.throttling.empty() ? "" : ", THROTTLED"));
  const auto if_supported = [](const std::optional<double>& value) { return value ? duration_text(*value) : "-"; };
  print(fmt::format("  p50 {}   p95 {}   p99 {}   min {}   max {}\n", duration_text(us.p50), if_supported(us.p95),
                    if_supported(us.p99), duration_text(us.min), duration_text(us.max)));
  print(histogram_text(histogram(timing.samples_us)));
  print_sentence("timed by " + timer_text(measurement.timer));
  if (const std::optional<double> in_a_row = slower_in_a_row(measurement)) {
    print_sentence(
        fmt::format("It ends with some of its writes still in L2, and their way to DRAM isn't timed. Right after "
                    "launches like it on other buffers it pays for theirs, and takes {}.",
                    duration_text(*in_a_row)));
  }
}

void print_steps(const job::Job& job, const Timing& plain, const job::StepTimings& by_step) {
  print_section("the steps, each with L2 as the steps before leave it");
  TableRows rows;
  for (std::size_t step = 0; step < by_step.steps.size(); ++step) {
    const Timing& timing = by_step.steps[step];
    rows.push_back(
        {job.step_name(step), timing.samples_us.empty() ? "no items" : "p50 " + duration_text(timing.us.p50)});
  }
  rows.push_back({"all, as plain launches", "p50 " + duration_text(plain.us.p50)});
  rows.push_back({"all, as one graph", "p50 " + duration_text(by_step.graph.us.p50)});
  print(table(rows));
}

std::string speed_verdict(const detail::Ratio& ratio) {
  if (ratio.low > 1) return "slower";
  return ratio.high < 1 ? "faster" : "no clear difference";
}

void print_reference_timings(const job::Measurement& measurement) {
  if (measurement.references.empty()) return;
  print_section("each reference's time over the kernel's, with its 95% interval");
  TableRows rows;
  for (const job::ReferenceTiming& timed : measurement.references) {
    if (timed.timing.samples_us.empty()) {
      rows.push_back({timed.label, "not timed, as it doesn't work on CUDA tensors"});
      continue;
    }
    std::vector<std::string> row{timed.label, "p50 " + duration_text(timed.timing.us.p50)};
    if (const auto& ratio = timed.ratio) {
      row.push_back(fmt::format("{:.3f}x ({:.3f} to {:.3f})", ratio->value, ratio->low, ratio->high));
      row.push_back(speed_verdict(*ratio));
    }
    rows.push_back(std::move(row));
  }
  print(table(rows));
}

std::string stages_text(const detail::LaunchStages& stages) {
  std::vector<std::pair<double, const char*>> moments{{stages.api_us, "returned"}, {stages.done_us, "seen done"}};
  if (stages.queued_us) moments.emplace_back(*stages.queued_us, "queued");
  if (stages.submitted_us) moments.emplace_back(*stages.submitted_us, "submitted");
  if (stages.started_us) moments.emplace_back(*stages.started_us, "started");
  if (stages.ended_us) moments.emplace_back(*stages.ended_us, "ended");
  detail::sort_stably(moments, &std::pair<double, const char*>::first);
  TableRows rows(2);
  for (const auto& [us, name] : moments) {
    rows[0].emplace_back(name);
    rows[1].push_back(duration_text(us));
  }
  return table(rows);
}

void print_launch(const job::Measurement& measurement) {
  const bool is_traced = measurement.timer.kind == detail::Timer::cupti;
  print_section(fmt::format("one launch, from the start of its API call{}",
                            is_traced ? " (CUPTI lengthens calls; --timer events doesn't)" : ""));
  print(stages_text(measurement.stages));

  const job::Replay& replay = measurement.replay;
  print_section(replay.launches == 1 ? "a lone launch, as the kernel is too slow or large for a batch"
                                     : fmt::format("each launch in a batch of {}", replay.launches));
  const auto row = [](const char* name, const job::LaunchPace& pace) {
    return std::vector<std::string>{name, duration_text(pace.host_us) + " on the host",
                                    duration_text(pace.done_us) + " until done"};
  };
  print(table({row("plain launches", replay.plain), row("graph replay", replay.graph)}));
  if (const auto advice = launch_advice(measurement)) print_sentence(*advice);
}

std::string bytes_text(const job::Workload& workload) {
  const std::string size = workload.bytes < 1e18 ? detail::byte_size(static_cast<std::uint64_t>(workload.bytes))
                                                 : rate_text(workload.bytes, "B");
  return size + (workload.bytes_assumed ? " (assumed: each buffer once)" : "");
}

std::string work_text(const job::Workload& workload) {
  return bytes_text(workload) + (workload.flops ? " and " + rate_text(*workload.flops, "FLOP") : "");
}

std::string share_text(double rate, double peak_rate, std::string_view name, const char* unit) {
  return fmt::format("{:.1f}% of {} ({})", 100 * rate / peak_rate, name, rate_text(peak_rate, unit));
}

std::string memory_shares(double rate, const job::PeakRates& peaks) {
  std::vector<std::string> shares;
  if (peaks.copy_bytes) shares.push_back(share_text(rate, *peaks.copy_bytes, "a measured copy", "B/s"));
  if (peaks.peak_bytes) shares.push_back(share_text(rate, *peaks.peak_bytes, "the peak", "B/s"));
  return detail::join(shares, ", ");
}

std::string bound_text(const job::Workload& workload, const job::Throughput& throughput) {
  if (!throughput.bound && !workload.flops) return "Give --flops to see whether memory or arithmetic bounds it.";
  if (!throughput.bound) return "The peak of its arithmetic isn't known, as without nvdisasm; --peak-flops gives it.";
  const char* bound = *throughput.bound == job::Bound::memory ? "memory" : "arithmetic";
  if (throughput.passes_memory_peak() || throughput.passes_arithmetic_peak())
    return "A rate is above its peak, so these figures don't tell what bounds it.";
  if (throughput.share_of_bound >= job::busy_share) return fmt::format("It is bound by {}.", bound);
  return fmt::format("Of the two, {} bounds it, but it reaches only {:.1f}% of its peak; 'cukload profile' tells why.",
                     bound, 100 * throughput.share_of_bound);
}

void print_throughput(const job::Workload& workload, const job::Throughput& throughput,
                      std::optional<double> in_a_row_us) {
  print_section("throughput, for " + work_text(workload));
  const job::PeakRates& peaks = throughput.peaks;
  TableRows rows;
  if (workload.bytes > 0) {
    rows.push_back(
        {"memory", rate_text(throughput.bytes_per_second, "B/s"), memory_shares(throughput.bytes_per_second, peaks)});
    if (const double rate = workload.bytes * 1e6 / in_a_row_us.value_or(1); in_a_row_us)
      rows.push_back({"with write-back", rate_text(rate, "B/s"), memory_shares(rate, peaks)});
  }
  if (const auto& rate = throughput.flops_per_second) {
    const std::string peak = fmt::format("the {} peak", peaks.precision);
    rows.push_back({"arithmetic", rate_text(*rate, "FLOP/s"),
                    peaks.peak_flops ? share_text(*rate, *peaks.peak_flops, peak, "FLOP/s") : ""});
  }
  if (const auto intensity = workload.intensity()) {
    const auto ridge = peaks.ridge();
    rows.push_back({"intensity", fmt::format("{:.4g} FLOP/B", *intensity),
                    ridge ? fmt::format("the two limits meet at {:.4g}", *ridge) : ""});
  }
  print(table(rows));
  print_sentence(bound_text(workload, throughput));
}

}  // namespace

void print_cold_costs(const Costs& costs) {
  Costs cold;
  std::vector<Phase> phases;
  for (const Cost& cost : costs.phases()) {
    if (cost.phase == Phase::first_launch || cost.phase == Phase::first_wait || cost.phase == Phase::download) continue;
    detail::add_cost(cold, cost);
    if (std::ranges::count(phases, cost.phase) == 0) phases.push_back(cost.phase);
  }
  if (phases.empty()) return;
  std::vector<std::string> parts;
  parts.reserve(phases.size());
  for (const Phase phase : phases) {
    parts.push_back(fmt::format("{} {}", to_string(phase), duration_text(cold.ms(phase) * 1e3)));
  }
  print_section("cold costs: " + duration_text(cold.elapsed_ms() * 1e3));
  print(wrapped(parts, ", "));
  if (!costs.has(Phase::first_wait)) return;
  const double call_us = costs.ms(Phase::first_launch) * 1e3;
  const double wait_us = costs.ms(Phase::first_wait) * 1e3;
  print_section("first launch: " + duration_text(call_us + wait_us));
  print(fmt::format("  the call {}, the wait {}\n", duration_text(call_us), duration_text(wait_us)));
}

void print_bench_report(const BenchReport& report) {
  if (!report.measurement) {
    print_section("not timed");
    print(table({{"timer", timer_text(report.timer)},
                 {"samples", fmt::format("for up to {} s, {}", report.options.max_seconds, cache_text(report.options))},
                 {"work", work_text(report.workload)}}));
    return;
  }
  const job::Measurement& measurement = *report.measurement;
  print_steady_state(measurement, report.options);
  if (measurement.by_step) print_steps(report.job, measurement.timing, *measurement.by_step);
  print_launch(measurement);
  if (measurement.throughput) print_throughput(report.workload, *measurement.throughput, slower_in_a_row(measurement));
  print_reference_timings(measurement);
}

}  // namespace cukload::cli
