#pragma once

#include "job/job.hpp"
#include "job/run/execution.hpp"
#include "output/console.hpp"
#include "output/json.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// All that `run` has to say, whether it launched, failed to, or only planned.
struct RunReport {
  const job::Job& job;
  const job::JobOutcome& outcome;
  std::size_t step = 0;  ///< The launch that `launch`, `loaded` and `shape` are about.

  [[nodiscard]] RunReport at_step(std::size_t index) const { return {.job = job, .outcome = outcome, .step = index}; }
  [[nodiscard]] const job::Launch& launch() const { return job.launches[step]; }
  /// Null until the kernel is loaded.
  [[nodiscard]] const job::LaunchOutcome* loaded() const {
    return outcome.launches.empty() ? nullptr : &outcome.launches[step];
  }
  /// The grid and block as far as they are known. An automatic block or cooperative grid is undecided in a dry run.
  [[nodiscard]] LaunchConfig shape() const;
  /// The warnings of `shape_warnings`, and one for each result that varies.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] const Costs& costs() const { return loaded() != nullptr ? outcome.costs : job.image().costs(); }
};

/// A table's rows for the launch's arguments, globals, shape and assumptions.
[[nodiscard]] TableRows launch_rows(const job::Launch& launch, const LaunchConfig& shape);
/// Adds the keys for a launch's file, kernel, shape and arguments.
void add_launch(const job::Launch& launch, const KernelInfo& kernel, const LaunchConfig& shape, Json& json);
[[nodiscard]] Json arguments_json(const job::Plan& plan);

/// The report's first part: each kernel, and how it is launched.
void print_plan(const RunReport& report);
void print_report(const RunReport& report);
/// Like `print_report`, without the costs and unrequested buffers, and with only the start of the kernel's output.
void print_launch_briefly(const RunReport& report);
void add_report(const RunReport& report, Json& document);

}  // namespace cukload::cli
