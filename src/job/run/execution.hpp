#pragma once

#include <cukload/device.hpp>

#include "job/run/results.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// A buffer or global whose result in some repeats differed from the first run's.
struct Variation {
  std::string name{};
  std::uint64_t launches = 0;
  double max_difference = 0;
};

/// The medians of the launches after the first.
struct LaterLaunches {
  std::uint64_t count = 0;
  double launch_ms = 0;
  double wait_ms = 0;
  std::vector<Variation> varied{};
};

struct LaunchOutcome {
  KernelInfo kernel{};  ///< As the driver sees it.
  std::optional<LaunchConfig> shape{};
  std::optional<WarmUp> warm_up{};
};

/// The outcome of a job. It is filled in as the job runs, so after a fault it holds what was known by then.
struct JobOutcome {
  std::vector<LaunchOutcome> launches{};  ///< Empty until the kernels are loaded.
  bool launched = false;
  std::string output{};
  JobResults results{};      ///< Of the first run.
  bool has_results = false;  ///< The first run ended without a fault, whatever the checks say.
  std::vector<Check> checks{};
  std::vector<ReferenceVerdict> verdicts{};  ///< One for each reference that has run.
  std::optional<LaterLaunches> later{};
  Costs costs{};  ///< Loading and running the kernels.
};

struct RunOptions {
  /// The time limit for each launch. Give infinity if another process enforces the limit.
  std::optional<double> timeout_seconds{};
  Guards guards = Guards::on;
  bool is_compared = false;  ///< The results will be compared with another job's.
  std::uint64_t repeats = 0;
  /// Must call `launch_and_wait` once. The driver writes a kernel's printf to standard output during that call; a
  /// caller that captures the text appends it to `output`.
  std::function<void(const std::function<void()>& launch_and_wait, std::string& output)> around_launch{};
};

/// A job that has been launched, and is still on the GPU.
class Execution {
public:
  /// Loads, uploads, launches once, downloads, and checks the expectations. A failed check is recorded, not thrown.
  /// Throws `kernel_fault` for a fault or a write outside a buffer, and `timed_out`. `job` and `outcome` must outlive
  /// this object.
  Execution(const Device& device, const Job& job, const RunOptions& options, JobOutcome& outcome);

  using Recheck = std::function<void(const JobResults& later, std::uint64_t launch)>;
  /// Runs the repeats on restored inputs. Results that differ from the first run's are checked, and passed to
  /// `recheck`.
  void repeat(const Recheck& recheck);

  [[nodiscard]] const LoadedJob& loaded() const noexcept { return *loaded_; }

private:
  void launch_first();
  [[nodiscard]] Costs launch(std::optional<double> timeout_seconds, std::string& output) const;

  Device device_;
  const Job& job_;
  RunOptions options_;
  JobOutcome& outcome_;
  std::shared_ptr<LoadedJob> loaded_;
};

/// Merges the failed checks of a later launch into `checks`, which keeps the first failure of each check.
void keep_failures(std::vector<Check>& checks, std::vector<Check> later, std::uint64_t launch);

}  // namespace cukload::job
