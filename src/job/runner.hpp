#pragma once

#include "job/reference/reference.hpp"
#include "job/run/execution.hpp"
#include "job/run/gpu_startup.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace cukload::job {

struct RunnerOptions {
  int device = 0;
  CompilerOptions compiler{};
  /// Opens the context at once on another thread, instead of on first use.
  bool opens_context_early = true;
  /// Nothing will be launched, so a job may be planned for a target that this machine's GPU can't run.
  bool is_dry_run = false;
  /// Leaves the context for the process's exit to free, which is faster than destroying it.
  bool leaks_context = false;
  /// Sees each build before it is planned, so that the compiler's warnings can be shown even if planning fails.
  std::function<void(const BuiltFile&)> on_built{};
};

/// A compile that is under way.
struct PendingBuild {
  BuildRequest request;
  std::optional<DeviceInfo> gpu;
  PendingImage image;
  std::vector<PendingBuild> others{};  ///< One for each of `JobSpec::other_files`.
};

/// Owns a GPU and a compiler, and builds, plans and runs any number of jobs with them. It prints nothing. Only `device`
/// and `run` need a GPU. Use it from one thread at a time.
class JobRunner {
public:
  explicit JobRunner(RunnerOptions options = {});
  JobRunner(const JobRunner&) = delete;
  JobRunner(JobRunner&&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;
  JobRunner& operator=(JobRunner&&) = delete;
  ~JobRunner();

  [[nodiscard]] const Compiler& compiler() const noexcept { return compiler_; }
  /// `GpuStartup` describes `gpu`, `device` and `release_device`.
  [[nodiscard]] std::optional<DeviceInfo> gpu() const { return gpu_.info(); }
  [[nodiscard]] Device device() { return gpu_.device(); }
  void release_device() { gpu_.release_device(); }

  /// Starts a compiler's process now, so that a later build needn't wait for it.
  void prepare_to_compile() const;
  [[nodiscard]] std::shared_ptr<const BuiltFile> build(const JobSpec& spec) const;
  /// `build` in two steps, so that the caller can work while the file compiles.
  [[nodiscard]] PendingBuild start_build(const JobSpec& spec) const;
  [[nodiscard]] std::shared_ptr<const BuiltFile> finish_build(const PendingBuild& pending) const;

  /// `previous` is as for `make_plan`.
  [[nodiscard]] Job plan(const JobSpec& spec, BufferSet* previous = nullptr) const {
    return make_job(build(spec), spec, previous);
  }
  [[nodiscard]] std::vector<ReferenceJob> plan_references(const Job& checked, const JobSpec& checked_spec,
                                                          std::span<const ReferenceSpec> references) const;

  /// Runs the job, then each reference, then the repeats. A failed check is recorded, not thrown. Throws `kernel_fault`
  /// and `timed_out`, after which `outcome` shows how far the job came. `outcome` points into `job`.
  void run(const Job& job, std::span<const ReferenceJob> references, RunOptions options, JobOutcome& outcome);

private:
  [[nodiscard]] std::optional<DeviceInfo> gpu_for(const BuildSpec& spec) const;
  [[nodiscard]] PendingBuild start_file(const JobSpec& part) const;
  [[nodiscard]] std::vector<PendingBuild> start_other_files(const JobSpec& spec) const;
  [[nodiscard]] std::shared_ptr<const BuiltFile> reported(BuiltFile build, std::span<const PendingBuild> others) const;

  RunnerOptions options_;
  GpuStartup gpu_;  ///< Before the compiler, so that the driver starts first.
  Compiler compiler_;
};

}  // namespace cukload::job
