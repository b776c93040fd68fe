
#include <cukload/cukload.hpp>

#include "compile/compiler_state.hpp"
#include "compile/workers/worker_program.hpp"
#include "inspect/cuda_programs.hpp"
#include "measure/activity.hpp"
#include "output/console.hpp"
#include "runtime/driver.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/paths.hpp"
#include "support/text.hpp"
#include "support/toolkit/build_info.hpp"
#include "verbs/attach/attached_program.hpp"
#include "verbs/profile/access.hpp"
#include "verbs/verbs.hpp"

#include <unistd.h>

#include <functional>

namespace cukload::cli {
namespace {

struct DoctorFinding {
  std::string part;
  bool found = false;
  std::string detail{};  ///< What was found; or why not, and what to do.
};

class DoctorChecks {
public:
  /// `look` describes what it finds, or throws. Returns whether it found it.
  bool check(std::string part, const std::function<std::string()>& look) {
    DoctorFinding& finding = findings_.emplace_back(DoctorFinding{.part = std::move(part)});
    try {
      finding.detail = look();
      finding.found = true;
    } catch (const Error& error) {
      finding.detail = error.what();
    }
    return finding.found;
  }

  [[nodiscard]] const std::vector<DoctorFinding>& findings() const noexcept { return findings_; }

private:
  std::vector<DoctorFinding> findings_;
};

std::string required(const std::optional<std::filesystem::path>& file, std::string_view consequence) {
  if (!file) detail::fail(ErrorCode::unavailable, "{}", consequence);
  return file->string();
}

std::vector<DeviceInfo> examine_gpus(DoctorChecks& doctor_checks) {
  std::vector<DeviceInfo> gpus;
  doctor_checks.check("driver", [&] {
    gpus = devices();
    return "runs CUDA " + detail::cuda_version(detail::driver().version);
  });
  for (const DeviceInfo& gpu : gpus) {
    doctor_checks.check(fmt::format("GPU {}", gpu.ordinal), [&] {
      return fmt::format("{}, {}, {} SMs, {}", gpu.name, gpu.arch, gpu.multiprocessors,
                         detail::byte_size(gpu.memory_bytes));
    });
  }
  return gpus;
}

/// Returns whether source can be compiled.
bool examine_toolkit(DoctorChecks& doctor_checks, const std::vector<DeviceInfo>& gpus) {
  const Compiler compiler({.cache = false});
  detail::CompilerState& state = *detail::Access::state(compiler);
  if (!doctor_checks.check("toolkit", [&] {
        return fmt::format("{}, found by {}", state.toolkit().root.string(), state.toolkit().found_by);
      })) {
    return false;
  }
  const detail::Toolkit& toolkit = state.toolkit();
  const bool compiles = doctor_checks.check("NVRTC", [&] {
    const detail::Nvrtc& nvrtc = state.dispatcher().nvrtc();
    const std::string version = detail::cuda_version(nvrtc.version());
    if (!gpus.empty() && nvrtc.version() / 1000 > gpus.front().driver_version / 1000) {
      detail::fail(ErrorCode::unavailable,
                   "{} makes code too new for this driver; update it, or set CUDA_HOME to an older toolkit", version);
    }
    const Image trial = compiler.compile(Source::text("trial.cu", "__global__ void trial() {}"),
                                         {.gpu = gpus.empty() ? "" : gpus.front().arch});
    return fmt::format("{}, for sm_{} to sm_{}; it compiled a trial kernel for {}", version,
                       nvrtc.architectures().front(), nvrtc.architectures().back(), trial.targets().front());
  });
  doctor_checks.check("headers", [&] {
    return required(toolkit.include_dirs.empty() ? std::nullopt : std::optional(toolkit.include_dirs.front()),
                    "cuda_fp16.h, libcu++ and CUB can't be included; install the toolkit's runtime and CCCL packages");
  });
  doctor_checks.check("nvJitLink", [&] {
    if (const int version = detail::Linker(toolkit).version();
        compiles && version < state.dispatcher().nvrtc().version()) {
      detail::fail(ErrorCode::unavailable, "{}",
                   detail::too_old_for_nvrtc(version, state.dispatcher().nvrtc().version()));
    }
    return required(toolkit.library("nvJitLink"), "linking needs it");
  });
  doctor_checks.check("nvFatbin", [&] {
    return required(detail::find_nvfatbin(toolkit),
                    "no fatbin can be written; install the toolkit's libnvfatbin package");
  });
  doctor_checks.check("nvcc", [&] { return required(toolkit.program("nvcc"), "optional"); });
  return compiles;
}

std::string describe_cupti() {
  const detail::ActivitySupport support = detail::probe_activity();
  if (!support.available) {
    detail::fail(ErrorCode::unavailable, "bench times with events, and a trace shows only the host: {}",
                 support.reason);
  }
  return support.library.string();
}

std::string describe_worker() {
  const std::filesystem::path program = detail::find_worker_program();
  return required(program.empty() ? std::nullopt : std::optional(program),
                  "batches are slow, and a compile can't be stopped; put cukload-worker beside cukload");
}

std::string describe_cache() {
  const Compiler compiler;
  const detail::CacheUsage usage = detail::Access::state(compiler)->cache()->usage();
  if (usage.folder.empty()) detail::fail(ErrorCode::unavailable, "there is no home folder; set CUKLOAD_CACHE_DIR");
  if (usage.bound == 0) detail::fail(ErrorCode::unavailable, "CUKLOAD_CACHE_SIZE turns it off");

  std::error_code ignored;
  std::filesystem::path existing = detail::resolved(usage.folder);
  while (existing.has_relative_path() && !std::filesystem::exists(existing, ignored)) existing = existing.parent_path();
  const bool is_writable = std::filesystem::is_directory(existing, ignored) && ::access(existing.c_str(), W_OK) == 0;
  return fmt::format("{}, with {} of at most {}{}", usage.folder.string(),
                     detail::byte_size(usage.entries.bytes + usage.side_files.bytes), detail::byte_size(usage.bound),
                     is_writable ? "" : "; it can't be written, so it only serves hits");
}

}  // namespace

void doctor(const Options& options, Json& document) {
  DoctorChecks doctor_checks;
  const std::vector<DeviceInfo> gpus = examine_gpus(doctor_checks);
  const bool can_compile = examine_toolkit(doctor_checks, gpus);
  doctor_checks.check("nvdisasm", [] { return detail::find_nvdisasm().string(); });
  doctor_checks.check("CUPTI", describe_cupti);
  doctor_checks.check("ncu", [] { return find_ncu().string(); });
  doctor_checks.check("counters", describe_counter_permission);
  doctor_checks.check("worker", describe_worker);
  doctor_checks.check("attach library", [] { return find_attach_library().string(); });
  doctor_checks.check("cache", describe_cache);

  if (options.json) {
    Json checks = Json::array();
    for (const DoctorFinding& finding : doctor_checks.findings()) {
      checks.push(Json().set("part", finding.part).set("found", finding.found).set("detail", finding.detail));
    }
    document.set("version", detail::version()).set("can_compile", can_compile).set("can_launch", !gpus.empty());
    document.set("devices", gpus).set("checks", std::move(checks));
    return;
  }
  TableRows rows;
  for (const DoctorFinding& finding : doctor_checks.findings()) {
    rows.push_back({finding.part, finding.found ? "found" : "missing", finding.detail});
  }
  print_heading(fmt::format("cukload {}", detail::version()));
  print(table(rows));
  print(fmt::format("\nThis machine {} compile source, and {} launch kernels.\n", can_compile ? "can" : "can't",
                    gpus.empty() ? "can't" : "can"));
}

}  // namespace cukload::cli
