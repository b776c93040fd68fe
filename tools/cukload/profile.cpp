#include "check/check_report.hpp"
#include "output/console.hpp"
#include "profile/access.hpp"
#include "profile/ncu.hpp"
#include "profile/summary.hpp"
#include "run/command_line.hpp"
#include "run/explain.hpp"
#include "run/prepare.hpp"
#include "run/report.hpp"
#include "setup/compiling.hpp"
#include "setup/gpu_startup.hpp"
#include "support/fail.hpp"
#include "support/one_line.hpp"
#include "tune/tuned.hpp"
#include "verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

/// For advice that quotes the command: compute-sanitizer can't watch a profiler.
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

void show_launch(const Report& report, const Options& options, Json& document) {
  if (options.json) {
    add_report(report, document);
    return;
  }
  print_plan(report);
  for (const std::string& note : report.job.plan.notes) print_diagnostic("note", note);
  for (const std::string& warning : report.warnings()) print_diagnostic("warning", warning);
  print_checks(report.outcome.checks);
}

void add_buffer_sizes(const Results& results, Counters& counters) {
  for (const Result& result : results.shown) {
    if (!result.coverage) continue;
    counters.buffer_bytes += static_cast<double>(result.data.bytes().size());
    counters.changed_bytes += static_cast<double>(result.coverage->touched * detail::size_of(result.data.type()));
  }
}

void show_dry_run(const Job& job, const Options& options, Json& document) {
  const auto& report = options.profile.report;
  const Words words =
      ncu_command("ncu", job.kernel->symbol, options, report ? Words{"--export", report->string()} : Words{});
  if (options.json) {
    document.set("command", words);
  } else {
    print(fmt::format("\nA dry run: nothing was launched. The counters would come from:\n  {}\n", shell_line(words)));
  }
}

}  // namespace

void profile(const Options& typed, Json& document) {
  require_rereadable(typed.files.front());
  const GpuStartup startup(typed.device, GpuStartup::Need::info);
  const Compiler compiler = make_compiler(typed);
  const Options options = with_tuned(typed, compiler, startup);
  const Prepared prepared =
      prepare(options, compiler, startup, [&](const Build& built) { explain_build(built, options); });
  const auto& [build, job] = prepared;

  // A plain launch comes first, so that a fault, a hang or a wrong result is reported as `run` would. Its context is
  // gone before ncu starts, since a GPU in exclusive mode allows only one.
  fs::path ncu;
  Outcome outcome;
  std::exception_ptr failure;
  try {
    if (!options.dry_run) {
      const Device device(options.device);
      ncu = find_ncu();
      static_cast<void>(Execution(device, job, ExecutionOptions::of(options), outcome));
    }
  } catch (const Error& error) {
    failure = explained(error, as_run(options));
  }
  show_launch({.job = job,
               .outcome = outcome,
               .origin = build.image.origin(),
               .description = build.description,
               .gpu = build.gpu},
              options, document);
  if (failure) std::rethrow_exception(failure);
  if (options.dry_run) {
    show_dry_run(job, typed, document);
    return;
  }
  if (!outcome.launched) detail::fail(ErrorCode::bad_launch, "the grid is empty, so there is nothing to profile");

  Counters counters = read_counters(collect_metrics(ncu, job.kernel->symbol, typed));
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
  require_passed(outcome.checks);
}

}  // namespace cukload::cli
