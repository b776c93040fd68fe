#pragma once

#include <cukload/device.hpp>

#include "run/results.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// A buffer or global that some later launches left otherwise than the first did.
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

/// What happened. It is filled in as the launch goes, so after a fault it holds what was known by then.
struct Outcome {
  std::optional<KernelInfo> kernel{};  ///< As the driver sees it.
  std::optional<LaunchConfig> shape{};
  std::optional<WarmUp> warm_up{};
  bool launched = false;
  std::string output{};
  Results results{};  ///< Of the first launch.
  std::vector<Check> checks{};
  std::optional<LaterLaunches> later{};
  Costs costs{};
};

struct ExecutionOptions {
  std::optional<double> timeout_seconds{};
  Guards guards = Guards::on;
  bool is_compared = false;  ///< Its results go to a comparison with another kernel's.
  std::uint64_t repeats = 0;

  [[nodiscard]] static ExecutionOptions of(const Options& options);
};

/// A job that has been launched, and is still on the GPU.
class Execution {
public:
  /// Loads, uploads, launches once, downloads, and makes the checks of `--expect`. An unmet check is only recorded.
  /// Throws `kernel_fault` for a fault or a write outside a buffer, and `timed_out`. `job` and `outcome` must outlive
  /// it.
  Execution(const Device& device, const Job& job, const ExecutionOptions& options, Outcome& outcome);

  using Recheck = std::function<void(const Results& later, std::uint64_t launch)>;
  /// Makes the repeats, on restored inputs. Results that differ from the first are checked, and go to `recheck` too.
  void repeat(const Recheck& recheck);

private:
  struct LaunchCosts {
    Cost launch;
    Cost wait;
  };

  void launch_first();
  [[nodiscard]] LaunchCosts launch(std::optional<double> timeout_seconds, std::string& output) const;

  Device device_;
  const Job& job_;
  ExecutionOptions options_;
  Outcome& outcome_;
  std::shared_ptr<LoadedJob> loaded_;
};

/// Puts each failure among the checks of a later launch in place of that check, if it had passed so far.
void keep_failures(std::vector<Check>& checks, std::vector<Check> later, std::uint64_t launch);

}  // namespace cukload::cli
