#include "compiling.hpp"
#include "gpu_startup.hpp"
#include "image/image_state.hpp"
#include "image/ptx_version.hpp"
#include "image/target.hpp"
#include "input_file.hpp"
#include "output/console.hpp"
#include "run/execution.hpp"
#include "run/report.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "values/npy.hpp"
#include "verbs.hpp"

#include <exception>

namespace cukload::cli {
namespace {

/// What the GPU would load. With no GPU, a fatbin's first member stands for them all.
Image loadable(const Image& image, const Options& options, const std::optional<DeviceInfo>& gpu) {
  const auto& targets = options.compile.targets;
  if (gpu && !image.origin().target.empty() && targets.size() == 1 &&
      !runs_on(detail::parse_target(targets.front()), detail::parse_target(gpu->arch).number)) {
    detail::fail(ErrorCode::wrong_target, "code for {} doesn't run on this {} GPU; leave out -arch", targets.front(),
                 gpu->arch);
  }
  if (gpu) return image.select(gpu->arch);
  if (image.format() != ImageFormat::fatbin) return image;
  return image.select(options.compile.targets.empty() ? image.targets().front() : options.compile.targets.front());
}

/// What the source showed of how a kernel is meant to be launched.
Hints hints_for(const Image& built, const KernelInfo& kernel) {
  const auto& habits = detail::Access::state(built)->habits;
  const auto found = habits.find(kernel.symbol);
  if (found == habits.end()) return {};
  return {.dimensions = found->second.dimensions, .uses_dynamic_shared = found->second.uses_dynamic_shared};
}

void save_results(const Outcome& outcome) {
  for (const Result& result : outcome.results) {
    if (result.wanted == nullptr) continue;
    for (const auto& file : result.wanted->files) write_npy(file, result.data);
  }
}

}  // namespace

void run(const Options& options, Json& document) {
  InputFile input(options.files.front(), options);
  const GpuStartup startup(options.device, options.dry_run ? GpuStartup::Need::info : GpuStartup::Need::context);
  const Compiler compiler = make_compiler(options);
  if (input.source() != nullptr) open_nvrtc_early(compiler);
  const std::optional<DeviceInfo> gpu = startup.info();
  const std::string asked = options.compile.targets.empty() ? "" : options.compile.targets.front();
  const std::optional<std::string> kernel = choose_module(input, options, gpu ? gpu->arch : asked);

  const Image built = compiler.compile(input.input(), input.compile_options(gpu ? gpu->arch : ""));
  explain_origin(input.name(), built.origin(), options);
  if (!options.json) print_compiler_warnings(built.warnings());
  const Image image = loadable(built, options, gpu);
  if (gpu) detail::require_readable_ptx(image, gpu->driver_version);
  const KernelChoice choice = choose_kernel(image, kernel, options, input.defaults());
  const Job job = make_job(image, choice, options, hints_for(built, *choice.kernel), gpu);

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
                      .origin = built.origin(),
                      .description = input.describe(built, gpu.has_value()),
                      .gpu = gpu};
  if (options.json) {
    add_report(report, document);
  } else {
    print_report(report);
    if (options.dry_run) print("\nA dry run: nothing was launched.\n");
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cukload::cli
