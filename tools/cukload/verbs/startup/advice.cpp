#include "support/text.hpp"
#include "verbs/startup/report.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

std::string ptx_cache_advice(const PtxCache& cache) {
  if (cache.is_off) return "CUDA_CACHE_DISABLE turns the driver's cache off, so every start pays this.";
  if (cache.bytes_after >= cache.limit_bytes / 10 * 9) {
    return fmt::format("The driver's cache {} is full at {}; raise CUDA_CACHE_MAXSIZE.", cache.folder.string(),
                       detail::byte_size(cache.bytes_after));
  }
  if (cache.bytes_after > cache.bytes_before)
    return fmt::format(
        "The driver's cache was cold; keep {} between starts, or name a lasting folder in CUDA_CACHE_PATH.",
        cache.folder.string());
  return fmt::format("Nothing was added to the driver's cache {}, so it either had the code or can't be written.",
                     cache.folder.string());
}

std::string ptx_advice(const SummedCost& cost, const StartupReport& report) {
  for (const job::ProcessAccount& process : report.run.processes) {
    for (const job::StartupModule& module : process.modules) {
      if (!module.needs_compile || fs::path(module.library).filename() != cost.note) continue;
      return fmt::format(
          "No cubin fits sm_{0}: the module has {1}. Build it with -gencode arch=compute_{0},code=sm_{0}. {2}",
          module.gpu, detail::join(module.targets, ", "), ptx_cache_advice(report.ptx_cache));
    }
  }
  return ptx_cache_advice(report.ptx_cache);
}

std::string compile_advice(const std::string& compiler) {
  if (compiler.starts_with("NVRTC") || compiler == "NVVM" || compiler == "nvJitLink") {
    return "Its cache is cold or missing. Keep the cache between starts: CUPY_CACHE_DIR for CuPy, "
           "PYTORCH_KERNEL_CACHE_PATH for PyTorch, or CUKLOAD_CACHE_DIR.";
  }
  return "Build ahead of time, or keep the cache between starts: TRITON_CACHE_DIR, TORCHINDUCTOR_CACHE_DIR or "
         "TORCH_EXTENSIONS_DIR.";
}

}  // namespace

std::uint64_t folder_bytes(const fs::path& folder) {
  std::uint64_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error); !error && entry != fs::recursive_directory_iterator();
       entry.increment(error)) {
    std::error_code absent;
    const std::uintmax_t size = entry->file_size(absent);
    if (!absent) bytes += size;
  }
  return bytes;
}

PtxCache find_ptx_cache() {
  using detail::environment;
  PtxCache cache{
      .folder = environment("CUDA_CACHE_PATH").value_or(environment("HOME").value_or("") + "/.nv/ComputeCache"),
      .is_off = environment("CUDA_CACHE_DISABLE") == "1",
      .limit_bytes = detail::whole_number<std::uint64_t>(environment("CUDA_CACHE_MAXSIZE").value_or(""))
                         .value_or(std::uint64_t{1} << 30U)};
  cache.bytes_before = folder_bytes(cache.folder);
  return cache;
}

std::string cost_title(job::StartupPhase phase, const std::string& note) {
  using enum job::StartupPhase;
  switch (phase) {
    case before_cuda: return "before CUDA is first used";
    case driver_init: return "starting the driver";
    case context: return "making a context";
    case module_load: return "loading modules from " + note;
    case ptx_compile: return "the driver compiling PTX from " + note;
    case resolve: return "loading the kernel " + note;
    case first_launch: return "the first launch of " + note;
    case compile: return "compiling with " + note;
    case link: return "linking with " + note;
    case instantiate: return "making graphs executable";
    case graph_upload: return "uploading graphs";
    case other: return "the program's own work " + note;
    case running: return "running";
  }
  return {};
}

std::string startup_advice(const SummedCost& cost, const StartupReport& report) {
  using enum job::StartupPhase;
  const bool is_eager = std::ranges::count(report.run.processes, "eager", &job::ProcessAccount::module_loading) != 0;
  if (is_eager && (cost.phase == context || cost.phase == module_load))
    return "Loading is eager, so every kernel is loaded, used or not. Set CUDA_MODULE_LOADING=LAZY.";
  switch (cost.phase) {
    case before_cuda:
      return "This is the program's imports, reading and set-up. Start CUDA on another thread, so that the two "
             "overlap.";
    case driver_init:
      return "Turn the GPU's persistence mode on, and list only the GPUs that you use in CUDA_VISIBLE_DEVICES.";
    case context:
      return "Make it early, on another thread. A program with one stream can set CUDA_DEVICE_MAX_CONNECTIONS=1.";
    case module_load: return "The time grows with the modules' size. Build only the kernels and targets that you use.";
    case ptx_compile: return ptx_advice(cost, report);
    case resolve:
      return "Lazy loading pays for a kernel, and for its module, at the first use. Make that use part of the warm-up.";
    case first_launch:
      return "A first launch may reserve a large stack or the buffers of printf and malloc. Make it part of the "
             "warm-up.";
    case compile:
    case link: return compile_advice(cost.note);
    case instantiate:
    case graph_upload: return "Record fewer graphs, or update one instead of making another.";
    default:
      return "No load or compile takes this time. A library may be setting itself up, allocating or waiting for the "
             "GPU.";
  }
}

}  // namespace cukload::cli
