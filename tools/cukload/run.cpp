#include "compiling.hpp"
#include "gpu_startup.hpp"
#include "output/console.hpp"
#include "run/execution.hpp"
#include "run/prepare.hpp"
#include "run/report.hpp"
#include "support/fail.hpp"
#include "values/npy.hpp"
#include "verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

void explain_build(const Build& build, const Options& options) {
  explain_origin(build.name, build.image.origin(), options);
  if (!options.json) print_compiler_warnings(build.image.warnings());
}

void save_results(const Outcome& outcome) {
  for (const Result& result : outcome.results) {
    if (result.wanted == nullptr) continue;
    for (const auto& file : result.wanted->files) write_npy(file, result.data);
  }
}

}  // namespace

void run(const Options& options, Json& document) {
  const GpuStartup startup(options.device, options.dry_run ? GpuStartup::Need::info : GpuStartup::Need::context);
  const Compiler compiler = make_compiler(options);
  const auto [build, job] =
      prepare(options, compiler, startup, [&](const Build& built) { explain_build(built, options); });

  // However the launch ends, the report shows how far it came.
  Outcome outcome;
  std::exception_ptr failure;
  try {
    if (!options.dry_run) {
      execute(startup.device(), job, options, outcome);
      save_results(outcome);
    }
  } catch (const Error& error) {
    failure = error.code() == ErrorCode::unavailable
                  ? std::make_exception_ptr(Error(error.code(), std::string("nothing was launched: ") + error.what()))
                  : std::current_exception();
  }

  const Report report{.job = job,
                      .outcome = outcome,
                      .origin = build.image.origin(),
                      .description = build.description,
                      .gpu = build.gpu};
  if (options.json) {
    add_report(report, document);
  } else {
    print_report(report);
    if (options.dry_run) print("\nA dry run: nothing was launched.\n");
  }
  if (failure) std::rethrow_exception(failure);
  require_passed(outcome.checks);
}

}  // namespace cukload::cli
