#include "output/check_report.hpp"
#include "output/command_line.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/reference_report.hpp"
#include "output/run_report.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/profile/access.hpp"
#include "verbs/profile/ncu.hpp"
#include "verbs/profile/summary.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/tuned.hpp"
#include "verbs/verbs.hpp"

#include <algorithm>
#include <exception>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

/// The options with the words of a `run`, for advice that quotes the command.
Options as_run(Options options) {
  options.words = run_words(options);
  return options;
}

void show_launch(const RunReport& report, const Options& options, Json& document) {
  if (options.json) {
    add_report(report, document);
    return;
  }
  print_plan(report);

  for (const std::string& warning : report.warnings()) print_diagnostic("warning", warning);
  print_checks(report.outcome.checks);
}

/// Of several launches, each is credited with the buffers that its parameters point to.
void add_buffer_sizes(const job::Job& job, std::size_t step, const job::JobResults& results, Counters& counters) {
  const job::Plan& plan = job.launches[step].plan;
  for (std::size_t buffer = 0; buffer < job.buffers.size(); ++buffer) {
    bool is_used = job.launches.size() == 1;
    bool is_writable = is_used;
    for (std::size_t i = 0; i < plan.params.size(); ++i) {
      if (std::ranges::count(plan.params[i].places, buffer, &job::AddressPlace::buffer) == 0) continue;
      is_used = true;
      is_writable = is_writable || !plan.signature[i].type.read_only;
    }
    const job::ArrayResult& result = results.shown[buffer];
    if (is_used) counters.buffer_bytes += static_cast<double>(result.data.bytes().size());
    if (is_writable && result.coverage)
      counters.changed_bytes += static_cast<double>(result.coverage->touched * detail::size_of(result.data.type()));
  }
}

/// The indices of the launches that have any items.
std::vector<std::size_t> steps_with_work(const job::Job& job) {
  std::vector<std::size_t> steps;
  for (std::size_t step = 0; step < job.launches.size(); ++step) {
    if (!detail::covers_nothing(job.launches[step].plan.config.items)) steps.push_back(step);
  }
  return steps;
}

std::vector<std::string> symbols_of(const job::Job& job) {
  std::vector<std::string> symbols;
  for (const std::size_t step : steps_with_work(job)) symbols.push_back(job.launches[step].kernel->symbol);
  return symbols;
}

void show_counters(const job::Job& job, const job::JobResults& results, std::span<const Metrics> metrics,
                   const Options& options, Json& document) {
  const std::vector<std::size_t> steps = steps_with_work(job);
  std::vector<Json> by_step(job.launches.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Counters counters = read_counters(metrics[i]);
    add_buffer_sizes(job, steps[i], results, counters);
    if (options.json) {
      add_summary(counters, job.launches.size() == 1 ? document : by_step[steps[i]]);
      continue;
    }
    if (job.launches.size() > 1) print_section(job.step_name(steps[i]));
    print_summary(counters);
  }
  if (job.launches.size() > 1) document.set("step_counters", by_step);
}

void show_dry_run(const job::Job& job, const Options& options, Json& document) {
  const auto& report = options.profile.report;
  const CommandWords words = ncu_command("ncu", symbols_of(job), options,
                                         report ? CommandWords{"--export", report->string()} : CommandWords{});
  if (options.json) {
    document.set("command", words);
  } else {
    print(fmt::format("\nA dry run: nothing was launched. The counters would come from:\n  {}\n", shell_line(words)));
  }
}

}  // namespace

void profile(const Options& options, Json& document) {
  require_rereadable(options.files.front(), "profile");
  job::RunnerOptions setup = runner_options(options);
  setup.opens_context_early = false;
  job::JobRunner runner(std::move(setup));
  job::JobSpec spec = open_job(options);
  if (options.tuned) apply_tuned(spec, runner);
  PythonFunctions no_functions(0);
  const PlannedJobs planned = plan_jobs(runner, spec, {}, no_functions);
  const job::Job& job = planned.job;

  // A plain launch comes first, so that a fault, a hang or a wrong result is reported as `run` would. Its context is
  // gone before ncu starts, since a GPU in exclusive mode allows only one.
  fs::path ncu;
  job::JobOutcome outcome;
  std::exception_ptr failure;
  try {
    if (!options.dry_run) {
      static_cast<void>(runner.device());  // A missing GPU matters more than a missing ncu.
      ncu = find_ncu();
      runner.run(job, planned.references, with_printf_capture(options.run), outcome);
      runner.release_device();
    }
  } catch (const Error& error) {
    failure = explained(error, as_run(options));
  }
  show_launch({.job = job, .outcome = outcome}, options, document);
  if (failure) std::rethrow_exception(failure);
  if (options.dry_run) {
    show_dry_run(job, options, document);
    return;
  }
  if (!outcome.launched) detail::fail(ErrorCode::bad_launch, "the grid is empty, so there is nothing to profile");

  show_counters(job, outcome.results, collect_metrics(ncu, symbols_of(job), options), options, document);
  const auto& report = options.profile.report;
  document.set("report", report ? Json(report->string()) : Json());
  if (report && !options.json)
    print(fmt::format("\nThe full report is in {}; ncu-ui opens it.\n", detail::one_line(report->string())));
  require_agreement(job, planned.references, outcome.verdicts);
  job::require_passed(outcome.checks);
}

}  // namespace cukload::cli
