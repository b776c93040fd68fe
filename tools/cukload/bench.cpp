#include "against/verdict.hpp"
#include "bench/baseline.hpp"
#include "bench/provenance.hpp"
#include "bench/report.hpp"
#include "bench/transfers.hpp"
#include "output/console.hpp"
#include "output/files.hpp"
#include "output/outputs.hpp"
#include "setup/compiling.hpp"
#include "support/fail.hpp"
#include "trace/trace.hpp"
#include "tune/tuned.hpp"
#include "verbs.hpp"

#include <algorithm>
#include <exception>

namespace cukload::cli {
namespace {

using detail::fail;

GpuStartup start_gpu(const Options& options) {
  return {options.device, options.dry_run ? GpuStartup::Need::info : GpuStartup::Need::context};
}

void report_transfers(const GpuStartup& startup, const Options& options, Json& document) {
  const std::vector<Transfer> transfers =
      options.dry_run ? std::vector<Transfer>() : measure_transfers(startup.device());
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
  const GpuStartup startup = start_gpu(options);
  if (options.json) document.set("device", startup.info());
  report_transfers(startup, options, document);
  if (options.dry_run && !options.json) print("A dry run: nothing was copied.\n");
  trace.finish(options.dry_run ? Costs() : startup.device().costs());
}

std::exception_ptr explained(const Error& error) {
  std::string text = error.what();
  if (error.code() == ErrorCode::unavailable) text = "nothing was timed: " + text;
  if (error.code() == ErrorCode::kernel_fault)
    text += "\n'cukload run' with these arguments says how to find the line.";
  return std::make_exception_ptr(Error(error.code(), text));
}

/// One kernel's benchmark, filled in as it goes, so that after a failure the report shows how far it came.
class Benchmark {
public:
  Benchmark(const Options& options, const Compiler& compiler, const GpuStartup& startup, ChosenTimer timer)
      : options_(options),
        compiler_(compiler),
        startup_(startup),
        timer_(std::move(timer)),
        prepared_(prepare(options, compiler, startup, observer())),
        references_(prepare_references(prepared_, options, compiler, startup, observer())),
        workload_(workload_of(prepared_.job.plan, options.bench)) {
    require_work(prepared_.job);
    for (const ReferenceJob& reference : references_) require_work(reference.job);
  }

  void measure(const std::optional<SavedResult>& baseline) {
    const Device device = startup_.device();
    const Job& job = prepared_.job;
    static_cast<void>(Execution(device, job, ExecutionOptions::of(options_), outcome_));
    for (const ReferenceJob& reference : references_) {
      verdicts_.push_back(
          judge(job, outcome_.results, run_reference(device, reference, job, ExecutionOptions::of(options_))));
    }
    const Measurement& measurement =
        measurement_.emplace(take_measurement(device, prepared_.job, references_, workload_, timer_, options_));
    if (!baseline && !options_.bench.save_result) return;
    const SavedResult& result = result_.emplace(
        describe_result(prepared_, run_report().shape(), measurement, device.info(), compiler_, options_));
    if (baseline) comparison_ = compare_with_baseline(*baseline, result, options_.bench);
  }

  void report(Json& document) const {
    const BenchReport timed{
        .options = options_.bench, .workload = workload_, .timer = timer_, .measurement = measurement_};
    if (options_.json) {
      add_report(run_report(), document);
      if (!references_.empty()) document.set("against", references_json(references_, verdicts_));
      add_bench_report(timed, document);
      if (comparison_) document.set("baseline", baseline_json(*comparison_));
    } else {
      print_launch_briefly(run_report());
      print_references(references_, verdicts_);
      print_cold_costs(costs());
      print_bench_report(timed);
      if (comparison_) print_baseline(*comparison_);
      if (options_.dry_run) print("\nA dry run: nothing was launched.\n");
    }
    for (const std::string& doubt : doubts(timed)) print_diagnostic("warning", doubt);
  }

  /// Throws `check_failed`. The time of a wrong kernel isn't saved, and a regression doesn't replace its baseline.
  void conclude() const {
    require_agreement(prepared_.job, references_, verdicts_);
    require_passed(outcome_.checks);
    const BenchOptions& bench = options_.bench;
    if (result_ && bench.save_result) {
      const bool keeps_baseline =
          comparison_ && comparison_->fails && is_same_file(*bench.save_result, comparison_->file);
      if (!keeps_baseline) write_output(*bench.save_result, result_text(*result_));
    }
    if (comparison_) require_no_regression(*comparison_, bench);
  }

  [[nodiscard]] Costs costs() const { return run_report().costs(); }

private:
  static void require_work(const Job& job) {
    const Dim3 grid = planned_shape(job).grid;
    if (grid.given() && grid.x == 0) {
      fail(ErrorCode::bad_launch, "{} has 0 items, so there is nothing to time", job.kernel->name);
    }
  }

  [[nodiscard]] BuildObserver observer() const {
    return [&options = options_](const Build& build) {
      explain_origin(build.name, build.image.origin(), options);
      if (!options.json) print_compiler_warnings(build.image.warnings());
    };
  }

  [[nodiscard]] Report run_report() const {
    const Build& build = prepared_.build;
    return {.job = prepared_.job,
            .outcome = outcome_,
            .origin = build.image.origin(),
            .description = build.description,
            .gpu = build.gpu};
  }

  const Options& options_;
  const Compiler& compiler_;
  const GpuStartup& startup_;
  ChosenTimer timer_;
  Prepared prepared_;
  std::vector<ReferenceJob> references_;
  Workload workload_;
  Outcome outcome_;
  std::vector<Verdict> verdicts_;
  std::optional<Measurement> measurement_;
  std::optional<SavedResult> result_;
  std::optional<BaselineComparison> comparison_;
};

void bench_kernel(const Options& typed, Json& document) {
  std::optional<SavedResult> baseline;
  if (typed.bench.baseline) baseline = read_result(*typed.bench.baseline);

  Trace trace(typed);
  ChosenTimer timer = choose_timer(typed);
  const GpuStartup startup = start_gpu(typed);
  const Compiler compiler = make_compiler(typed);
  const Options options = with_tuned(typed, compiler, startup);
  Benchmark benchmark(options, compiler, startup, std::move(timer));
  trace.note_inputs_read();

  std::exception_ptr failure;
  try {
    if (!options.dry_run) benchmark.measure(baseline);
  } catch (const Error& error) {
    failure = explained(error);
  }
  trace.add(benchmark.costs());
  benchmark.report(document);
  if (failure) std::rethrow_exception(failure);
  benchmark.conclude();
  if (options.bench.transfers) report_transfers(startup, options, document);
  trace.finish(benchmark.costs());
}

}  // namespace

void bench(const Options& options, Json& document) {
  if (options.files.empty()) {
    bench_transfers(options, document);
  } else {
    bench_kernel(options, document);
  }
}

}  // namespace cukload::cli
