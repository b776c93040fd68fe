#include "against/verdict.hpp"
#include "output/console.hpp"
#include "output/outputs.hpp"
#include "run/execution.hpp"
#include "run/explain.hpp"
#include "run/prepare.hpp"
#include "run/report.hpp"
#include "setup/compiling.hpp"
#include "setup/gpu_startup.hpp"
#include "show_command.hpp"
#include "trace/trace.hpp"
#include "tune/tuned.hpp"
#include "values/npy.hpp"
#include "verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

void save_results(const Outcome& outcome) {
  for (const Result& result : outcome.results.shown) {
    if (result.wanted == nullptr) continue;
    for (const auto& file : result.wanted->files) write_output(file, npy_bytes(result.data));
  }
}

void launch_and_judge(const Device& device, const Job& job, std::span<const ReferenceJob> references,
                      const Options& options, Outcome& outcome, std::vector<Verdict>& verdicts) {
  std::optional<Execution> execution(std::in_place, device, job, ExecutionOptions::of(options), outcome);
  if (options.repeat == 0) execution.reset();  // The references may need its memory.
  save_results(outcome);
  std::vector<Yardstick> yardsticks;
  for (const ReferenceJob& reference : references) {
    Yardstick yardstick = run_reference(device, reference, job, ExecutionOptions::of(options));
    verdicts.push_back(judge(job, outcome.results, yardstick));
    if (execution) yardsticks.push_back(std::move(yardstick));
  }
  if (!execution) return;
  execution->repeat([&](const Results& later, std::uint64_t launch) {
    for (std::size_t i = 0; i < yardsticks.size(); ++i)
      keep_failures(verdicts[i].checks, judge(job, later, yardsticks[i]).checks, launch);
  });
}

}  // namespace

void run(const Options& typed, Json& document) {
  Trace trace(typed);
  const GpuStartup startup(typed.device, typed.dry_run ? GpuStartup::Need::info : GpuStartup::Need::context);
  const Compiler compiler = make_compiler(typed);
  const Options options = with_tuned(typed, compiler, startup);
  const BuildObserver explain = [&](const Build& built) {
    trace.add(built.image.costs());
    explain_build(built, options);
  };
  const Prepared prepared = prepare(options, compiler, startup, explain);
  const std::vector<ReferenceJob> references = prepare_references(prepared, options, compiler, startup, explain);
  trace.note_inputs_read();
  if (options.show_command) {
    show_command(prepared, references, options, startup, document);
    return;
  }
  const Build& build = prepared.build;
  const Job& job = prepared.job;

  // However the launch ends, the report shows how far it came.
  Outcome outcome;
  std::vector<Verdict> verdicts;
  std::exception_ptr failure;
  try {
    if (!options.dry_run) launch_and_judge(startup.device(), job, references, options, outcome, verdicts);
  } catch (const Error& error) {
    failure = explained(error, options);
  }

  const Report report{.job = job,
                      .outcome = outcome,
                      .origin = build.image.origin(),
                      .description = build.description,
                      .gpu = build.gpu};
  if (options.json) {
    add_report(report, document);
    if (!references.empty()) document.set("against", references_json(references, verdicts));
  } else {
    print_report(report);
    print_references(references, verdicts);
    if (options.dry_run) print("\nA dry run: nothing was launched.\n");
  }
  trace.add(report.costs());
  if (failure) std::rethrow_exception(failure);
  trace.finish({});
  require_agreement(job, references, verdicts);
  require_passed(outcome.checks);
}

}  // namespace cukload::cli
