#include "verbs/bench/histogram.hpp"
#include "verbs/bench/report.hpp"

namespace cukload::cli {
namespace {

Json timing_json(const Timing& timing) {
  if (timing.samples_us.empty()) return {};
  const Distribution& us = timing.us;
  Json bins = Json::array();
  for (const Bin& bin : histogram(timing.samples_us)) {
    bins.push(Json().set("low", bin.low).set("high", bin.high).set("count", bin.count));
  }
  Json json;
  json.set("p50", us.p50).set("p95", us.p95).set("p99", us.p99).set("min", us.min).set("max", us.max);
  json.set("count", us.count).set("p50_low", us.p50_low).set("p50_high", us.p50_high);
  return json.set("stable", timing.stable).set("histogram", std::move(bins));
}

Json reference_timings_json(std::span<const job::ReferenceTiming> references) {
  Json list = Json::array();
  for (const job::ReferenceTiming& timed : references) {
    const std::optional<detail::Ratio>& ratio = timed.ratio;
    Json json;
    json.set("name", timed.label).set("kernel_us", timing_json(timed.timing));
    json.set("ratio", ratio ? Json(ratio->value) : Json()).set("ratio_low", ratio ? Json(ratio->low) : Json());
    list.push(json.set("ratio_high", ratio ? Json(ratio->high) : Json()));
  }
  return list;
}

Json stages_json(const detail::LaunchStages& stages) {
  Json json;
  json.set("api", stages.api_us).set("queued", stages.queued_us).set("submitted", stages.submitted_us);
  return json.set("started", stages.started_us).set("ended", stages.ended_us).set("done", stages.done_us);
}

Json replay_json(const job::Measurement& measurement) {
  const auto pace_json = [](const job::LaunchPace& pace) -> Json {
    return Json().set("host_us", pace.host_us).set("done_us", pace.done_us);
  };
  const job::Replay& replay = measurement.replay;
  Json json;
  json.set("launches", replay.launches).set("plain", pace_json(replay.plain)).set("graph", pace_json(replay.graph));
  json.set("overhead_dominates", replay.overhead_dominates(measurement.timing.us.p50));
  return json.set("advice", launch_advice(measurement));
}

Json billions(const std::optional<double>& value) { return value ? Json(*value / 1e9) : Json(); }

Json throughput_json(const job::Throughput& throughput) {
  const job::PeakRates& peaks = throughput.peaks;
  Json json;
  json.set("gb_s", billions(throughput.bytes_per_second)).set("copy_gb_s", billions(peaks.copy_bytes));
  json.set("peak_gb_s", billions(peaks.peak_bytes)).set("gflop_s", billions(throughput.flops_per_second));
  json.set("peak_gflop_s", billions(peaks.peak_flops)).set("peak_precision", peaks.precision);
  json.set("ridge", peaks.ridge());
  if (!throughput.bound) return json.set("bound", Json());
  return json.set("bound", *throughput.bound == job::Bound::memory ? "memory" : "compute");
}

}  // namespace

void add_bench_report(const BenchReport& report, Json& document) {
  const job::Workload& workload = report.workload;
  const job::ChosenTimer& timer = report.measurement ? report.measurement->timer : report.timer;
  document.set("timer", timer.name()).set("timer_reason", timer.reason);
  document.set("l2", report.options.warm_cache ? "warm" : "cold");
  Json work;
  work.set("bytes", workload.bytes).set("bytes_assumed", workload.bytes_assumed).set("flops", workload.flops);
  document.set("work", work.set("intensity", workload.intensity()));
  if (!report.measurement) {
    document.set("kernel_us", Json());
    return;
  }
  const job::Measurement& measurement = *report.measurement;
  document.set("kernel_us", timing_json(measurement.timing)).set("throttling", measurement.timing.throttling);
  document.set("stages_us", stages_json(measurement.stages)).set("batch", replay_json(measurement));
  if (const auto& by_step = measurement.by_step)
    document.set("step_us", Json::array_of(by_step->steps, timing_json)).set("graph_us", timing_json(by_step->graph));
  document.set("in_a_row_us", measurement.in_a_row_us);
  document.set("throughput", measurement.throughput ? throughput_json(*measurement.throughput) : Json());
  if (!measurement.references.empty()) document.set("timed_against", reference_timings_json(measurement.references));
  document.set("doubts", timing_warnings(report));
}

}  // namespace cukload::cli
