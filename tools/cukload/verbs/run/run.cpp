#include "job/values/files/npy.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/protected_files.hpp"
#include "output/reference_report.hpp"
#include "output/run_report.hpp"
#include "output/trace/trace.hpp"
#include "verbs/run/show_command.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/tuned.hpp"
#include "verbs/verbs.hpp"

#include <exception>
#include <utility>

namespace cukload::cli {
namespace {

void save_results(const job::JobOutcome& outcome) {
  for (const job::ArrayResult& result : outcome.results.shown) {
    if (!outcome.has_results || result.requested == nullptr) continue;
    for (const auto& file : result.requested->files) write_output(file, job::npy_bytes(result.data));
  }
}

}  // namespace

void run(const Options& options, Json& document) {
  Trace trace(options);
  job::RunnerOptions setup = runner_options(options);
  setup.on_built = [&trace, explain = setup.on_built](const job::BuiltFile& build) {
    trace.add(build.image.costs());
    explain(build);
  };
  job::JobRunner runner(std::move(setup));
  job::JobSpec spec = open_job(options);
  if (options.tuned) apply_tuned(spec, runner);
  const PlannedJobs planned = plan_jobs(runner, spec, options.against);
  trace.note_inputs_read();
  if (options.show_command) {
    show_command(planned, spec, options, runner, document);
    return;
  }

  // However the launch ends, the report shows how far it came.
  job::JobOutcome outcome;
  std::exception_ptr failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      if (!failure) failure = explained(error, options);
    }
  };
  if (!options.dry_run)
    attempt([&] { runner.run(planned.job, planned.references, with_printf_capture(options.run), outcome); });
  attempt([&] { save_results(outcome); });

  const RunReport report{.job = planned.job, .outcome = outcome};
  if (options.json) {
    add_report(report, document);
    if (!planned.references.empty()) document.set("against", references_json(planned.references, outcome.verdicts));
  } else {
    print_report(report);
    print_references(planned.references, outcome.verdicts);
    if (options.dry_run) print("\nA dry run: nothing was launched.\n");
  }
  trace.add(report.costs());
  if (failure) std::rethrow_exception(failure);
  trace.finish({});
  require_agreement(planned.job, planned.references, outcome.verdicts);
  job::require_passed(outcome.checks);
}

}  // namespace cukload::cli
