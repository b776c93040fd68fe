#include "output/console.hpp"
#include "output/printf_capture.hpp"
#include "output/protected_files.hpp"
#include "output/reference_report.hpp"
#include "output/trace/trace.hpp"
#include "support/os/paths.hpp"
#include "verbs/bench/baseline.hpp"
#include "verbs/bench/provenance.hpp"
#include "verbs/bench/report.hpp"
#include "verbs/bench/transfers.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/session.hpp"
#include "verbs/verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

void report_transfers(job::JobRunner& runner, const Options& options, Json& document) {
  const std::vector<Transfer> transfers =
      options.dry_run ? std::vector<Transfer>() : measure_transfers(runner.device());
  if (options.json) {
    document.set("transfers", transfers_json(transfers));
    return;
  }
  if (options.dry_run) return;
  if (!options.files.empty()) print("\n");
  print_transfers(transfers);
}

void bench_transfers(const Options& options, Json& document) {
  Trace trace(options);
  job::JobRunner runner(runner_options(options));
  if (options.json) document.set("device", runner.gpu());
  report_transfers(runner, options, document);
  if (options.dry_run && !options.json) print("A dry run: nothing was copied.\n");
  trace.finish(options.dry_run ? Costs() : runner.device().costs());
}

std::exception_ptr explained_for_bench(const Error& error) {
  std::string text = error.what();
  if (error.code() == ErrorCode::unavailable) text = "nothing was timed: " + text;
  if (error.code() == ErrorCode::kernel_fault)
    text += "\n'cukload run' with these arguments says how to find the line.";
  return std::make_exception_ptr(Error(error.code(), text));
}

/// One kernel's benchmark, filled in as it goes, so that after a failure the report shows how far it came.
class Benchmark {
public:
  Benchmark(const Options& options, Session& session, const job::JobSpec& spec)
      : options_(options),
        runner_(session.runner()),
        spec_(spec),
        timer_(session.timer()),
        planned_(session.plan(spec)),
        workload_(job::workload_of(planned_.job, options.bench.spec)) {
    job::require_work(planned_.job);
    for (const job::ReferenceJob& reference : planned_.references) {
      if (reference.has_kernels()) job::require_work(reference.job);
    }
  }

  void measure(const std::optional<SavedResult>& baseline) {
    const Device device = runner_.device();
    runner_.run(planned_.job, planned_.references, with_printf_capture(options_.run), outcome_);
    const job::Measurement& measurement = measurement_.emplace(time_silently(device));
    if (!baseline && !options_.bench.save_result) return;
    const SavedResult& result = result_.emplace(
        describe_result(run_report(), spec_, measurement, device.info(), runner_.compiler(), options_.bench.spec));
    if (baseline) comparison_ = compare_with_baseline(*baseline, result, options_.bench);
  }

  void report(Json& document) const {
    const BenchReport timed{.job = planned_.job,
                            .options = options_.bench.spec,
                            .workload = workload_,
                            .timer = timer_,
                            .measurement = measurement_};
    if (options_.json) {
      add_report(run_report(), document);
      if (!planned_.references.empty())
        document.set("against", references_json(planned_.references, outcome_.verdicts));
      add_bench_report(timed, document);
      if (comparison_) document.set("baseline", baseline_json(*comparison_));
    } else {
      print_launch_briefly(run_report());
      print_references(planned_.references, outcome_.verdicts);
      print_cold_costs(costs());
      print_bench_report(timed);
      if (comparison_) print_baseline(*comparison_);
      if (options_.dry_run) print("\nA dry run: nothing was launched.\n");
    }
    for (const std::string& warning : timing_warnings(timed)) print_diagnostic("warning", warning);
  }

  /// Throws `check_failed`. The time of a wrong kernel isn't saved, and a regression doesn't replace its baseline.
  void conclude() const {
    require_agreement(planned_.job, planned_.references, outcome_.verdicts);
    job::require_passed(outcome_.checks);
    const BenchOptions& bench = options_.bench;
    if (result_ && bench.save_result) {
      const bool keeps_baseline =
          comparison_ && comparison_->fails && detail::is_same_file(*bench.save_result, comparison_->file);
      if (!keeps_baseline) write_output(*bench.save_result, result_text(*result_));
    }
    if (comparison_) require_no_regression(*comparison_, bench);
  }

  void summarise(RoundSummary& summary) const {
    summary.add_outcome(planned_.job, outcome_);
    summary.us = measurement_ ? measurement_->timing.us.p50 : 0;
    if (!measurement_) return;
    summary.bytes = workload_.bytes;
    summary.flops = workload_.flops.value_or(0);
    if (const auto& throughput = measurement_->throughput)
      summary.roofline_us = throughput->peaks.least_us(workload_).value_or(0);
    for (const auto& [label, timing, ratio] : measurement_->references)
      summary.references.push_back({.label = label, .us = timing.us.p50, .ratio = ratio ? ratio->value : 0});
  }

  [[nodiscard]] Costs costs() const { return run_report().costs(); }

private:
  [[nodiscard]] job::Measurement time_silently(const Device& device) const {
    std::string dropped_output;
    const PrintfCapture capture(dropped_output);
    job::BenchSpec spec = options_.bench.spec;
    spec.timeout_seconds = options_.run.timeout_seconds;
    return job::take_measurement(device, planned_.job, planned_.references, workload_, timer_, spec);
  }

  [[nodiscard]] RunReport run_report() const { return {.job = planned_.job, .outcome = outcome_}; }

  const Options& options_;
  job::JobRunner& runner_;
  const job::JobSpec& spec_;
  job::ChosenTimer timer_;
  const PlannedJobs& planned_;
  job::Workload workload_;
  job::JobOutcome outcome_;
  std::optional<job::Measurement> measurement_;
  std::optional<SavedResult> result_;
  std::optional<BaselineComparison> comparison_;
};

void bench_kernel(const Options& options, Session& session, Json& document) {
  std::optional<SavedResult> baseline;
  if (options.bench.baseline) baseline = read_result(*options.bench.baseline);

  Trace trace(options);
  static_cast<void>(session.timer());
  const job::JobSpec spec = session.open(options);
  Benchmark benchmark(options, session, spec);
  trace.note_inputs_read();

  std::exception_ptr failure;
  try {
    if (!options.dry_run) benchmark.measure(baseline);
  } catch (const Error& error) {
    failure = explained_for_bench(error);
  }
  trace.add(benchmark.costs());
  benchmark.report(document);
  benchmark.summarise(session.summary);
  if (failure) std::rethrow_exception(failure);
  benchmark.conclude();
  if (options.bench.transfers) report_transfers(session.runner(), options, document);
  trace.finish(benchmark.costs());
}

}  // namespace

void bench(const Options& options, Session& session, Json& document) {
  if (options.files.empty()) {
    bench_transfers(options, document);
  } else {
    bench_kernel(options, session, document);
  }
}

}  // namespace cukload::cli
