#include "verbs/shared/engine_options.hpp"

#include "job/build/gpu_arch.hpp"
#include "output/explain.hpp"
#include "output/printf_capture.hpp"

#include <cstdlib>
#include <functional>
#include <optional>
#include <utility>

namespace cukload::cli {
namespace {

CompilerOptions compiler_options(const Options& options) {
  return {.cache = !options.no_cache,
          .explain_misses = options.verbose,
          .workers = options.jobs,
          .system_include_dirs = options.system_include_dirs};
}

}  // namespace

Compiler make_compiler(const Options& options) { return job::make_isolated_compiler(compiler_options(options)); }

std::string gpu_arch(const Compiler& compiler, const Options& options) {
  if (!options.settings.build.compile.targets.empty()) return {};
  const int device = options.device.value_or(0);
  if (std::optional<std::string> known = job::remembered_gpu_arch(compiler, device)) return std::move(*known);
  const std::optional<DeviceInfo> gpu = job::GpuStartup(device, /*opens_context=*/false).info();
  // A driver that fails to start may only be busy, so the lack of a GPU is never remembered.
  if (!gpu) return {};
  job::remember_gpu_arch(compiler, device, gpu->arch);
  return gpu->arch;
}

job::RunnerOptions runner_options(const Options& options) {
  // The command uses one stream, and a context with one hardware queue takes half the time to create.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*overwrite=*/0);  // NOLINT(concurrency-mt-unsafe): no thread yet.
  return {.device = options.device.value_or(0),
          .compiler = compiler_options(options),
          .opens_context_early = !options.dry_run && options.sanitizers.empty(),
          .is_dry_run = options.dry_run,
          .leaks_context = true,
          .on_built = [&options](const job::BuiltFile& build) { explain_build(build, options); }};
}

job::RunOptions with_printf_capture(job::RunOptions run) {
  run.around_launch = [](const std::function<void()>& launch_and_wait, std::string& output) {
    const PrintfCapture capture(output);
    launch_and_wait();
  };
  return run;
}

}  // namespace cukload::cli
