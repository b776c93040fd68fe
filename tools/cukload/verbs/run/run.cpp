#include "job/values/files/npy.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/protected_files.hpp"
#include "output/reference_report.hpp"
#include "output/run_report.hpp"
#include "output/trace/trace.hpp"
#include "verbs/run/show_command.hpp"
#include "verbs/sanitize/report.hpp"
#include "verbs/sanitize/sanitizer.hpp"
#include "verbs/shared/engine_options.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/shared/session.hpp"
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

void run(const Options& options, Session& session, Json& document) {
  if (!options.sanitizers.empty()) require_rereadable(options.files.front(), "--sanitize");
  Trace trace(options);
  if (options.trace) session.on_built = [&trace](const job::BuiltFile& build) { trace.add(build.image.costs()); };
  job::JobRunner& runner = session.runner();
  const job::JobSpec spec = session.open(options);
  const PlannedJobs& planned = session.plan(spec);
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
  SanitizerReport sanitized;
  if (!options.sanitizers.empty() && !options.dry_run) attempt([&] { sanitize(planned, options, runner, sanitized); });
  if (!options.dry_run && !failure && sanitized.findings.empty())
    attempt([&] { runner.run(planned.job, planned.references, with_printf_capture(options.run), outcome); });
  attempt([&] { save_results(outcome); });

  const RunReport report{.job = planned.job, .outcome = outcome};
  if (options.json) {
    add_report(report, document);
    if (!planned.references.empty()) document.set("against", references_json(planned.references, outcome.verdicts));
    if (!options.sanitizers.empty()) document.set("sanitizer", sanitizer_json(sanitized));
  } else if (!sanitized.findings.empty()) {
    print_plan(report);
    print_sanitizer_report(sanitized);
  } else {
    print_report(report);
    print_sanitizer_report(sanitized);
    print_references(planned.references, outcome.verdicts);
    if (options.dry_run) print("\nA dry run: nothing was launched.\n");
  }
  trace.add(report.costs());
  session.summary.add_outcome(planned.job, outcome);
  session.summary.details += findings_text(sanitized.findings);
  require_no_findings(sanitized);
  if (failure) std::rethrow_exception(failure);
  trace.finish({});
  require_agreement(planned.job, planned.references, outcome.verdicts);
  job::require_passed(outcome.checks);
}

}  // namespace cukload::cli
