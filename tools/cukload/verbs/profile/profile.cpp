#include "output/check_report.hpp"
#include "output/command_line.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/run_report.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/profile/access.hpp"
#include "verbs/profile/ncu.hpp"
#include "verbs/profile/summary.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/tuned.hpp"
#include "verbs/verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

/// The options with the words of a `run`, for advice that quotes the command: compute-sanitizer can't watch a profiler.
Options as_run(Options options) {
  options.words = run_words(options);
  return options;
}

void require_rereadable(const std::string& file) {
  std::error_code ignored;
  if (file != "-" && !fs::is_other(file, ignored)) return;
  detail::fail(ErrorCode::bad_option, "profile reads its file twice, so it can't take {}; save the kernel to a file",
               file == "-" ? "standard input" : "a pipe or a device");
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

void add_buffer_sizes(const job::JobResults& results, Counters& counters) {
  for (const job::ArrayResult& result : results.shown) {
    if (!result.coverage) continue;
    counters.buffer_bytes += static_cast<double>(result.data.bytes().size());
    counters.changed_bytes += static_cast<double>(result.coverage->touched * detail::size_of(result.data.type()));
  }
}

void show_dry_run(const job::Job& job, const Options& options, Json& document) {
  const auto& report = options.profile.report;
  const CommandWords words = ncu_command("ncu", job.launches.front().kernel->symbol, options,
                                         report ? CommandWords{"--export", report->string()} : CommandWords{});
  if (options.json) {
    document.set("command", words);
  } else {
    print(fmt::format("\nA dry run: nothing was launched. The counters would come from:\n  {}\n", shell_line(words)));
  }
}

}  // namespace

void profile(const Options& options, Json& document) {
  require_rereadable(options.files.front());
  job::RunnerOptions setup = runner_options(options);
  setup.opens_context_early = false;
  job::JobRunner runner(std::move(setup));
  job::JobSpec spec = open_job(options);
  if (options.tuned) apply_tuned(spec, runner);
  const job::Job job = plan_jobs(runner, spec, options.against).job;

  // A plain launch comes first, so that a fault, a hang or a wrong result is reported as `run` would. Its context is
  // gone before ncu starts, since a GPU in exclusive mode allows only one.
  fs::path ncu;
  job::JobOutcome outcome;
  std::exception_ptr failure;
  try {
    if (!options.dry_run) {
      static_cast<void>(runner.device());  // A missing GPU matters more than a missing ncu.
      ncu = find_ncu();
      runner.run(job, {}, with_printf_capture(options.run), outcome);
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

  Counters counters = read_counters(collect_metrics(ncu, job.launches.front().kernel->symbol, options));
  add_buffer_sizes(outcome.results, counters);
  const auto& report = options.profile.report;
  if (options.json) {
    add_summary(counters, document);
    document.set("report", report ? Json(report->string()) : Json());
  } else {
    print_summary(counters);
    if (report)
      print(fmt::format("\nThe full report is in {}; ncu-ui opens it.\n", detail::one_line(report->string())));
  }
  job::require_passed(outcome.checks);
}

}  // namespace cukload::cli
