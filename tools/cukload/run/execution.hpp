#pragma once

#include <cukload/device.hpp>

#include "check/check.hpp"
#include "check/coverage.hpp"
#include "run/job.hpp"
#include "values/array.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// A buffer or global after the first launch.
struct Result {
  std::string name{};
  Array data{};
  std::optional<std::size_t> changed{};  ///< How many of a buffer's numbers differ from its input.
  std::optional<Coverage> coverage{};    ///< Of a buffer.
  const Wanted* wanted = nullptr;        ///< If it was asked for.
};

/// The medians of the launches after the first.
struct LaterLaunches {
  std::uint64_t count = 0;
  double launch_ms = 0;
  double wait_ms = 0;
};

/// What happened. It is filled in as the launch goes, so after a fault it holds what was known by then.
struct Outcome {
  std::optional<KernelInfo> kernel{};  ///< As the driver sees it.
  std::optional<LaunchConfig> shape{};
  std::optional<WarmUp> warm_up{};
  bool launched = false;
  std::string output{};
  std::vector<Result> results{};
  std::vector<Check> checks{};
  std::optional<LaterLaunches> later{};
  Costs costs{};
};

/// Loads, uploads, launches once, downloads, and makes the checks of `--expect`; then repeats the launch if the options
/// ask for that. An unmet check is only recorded. Throws `kernel_fault` for a fault or a write outside a buffer, and
/// `timed_out`.
void execute(const Device& device, const Job& job, const Options& options, Outcome& outcome);

}  // namespace cukload::cli
