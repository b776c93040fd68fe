#pragma once

#include "output/json.hpp"
#include "run/execution.hpp"
#include "run/job.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// All that `run` has to say, whether it launched, failed to, or only planned.
struct Report {
  const Job& job;
  const Outcome& outcome;
  const Origin& origin;
  std::string description;  ///< The file, and what it was compiled for.
  std::optional<DeviceInfo> gpu{};

  /// The grid and block as far as they are known. An automatic block or cooperative grid is undecided in a dry run.
  [[nodiscard]] LaunchConfig shape() const;
  /// Those of `shape_warnings`, and one for each result that varies.
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] const Costs& costs() const { return outcome.kernel ? outcome.costs : job.image.costs(); }
};

/// One for each buffer that the launch looks too small for.
[[nodiscard]] std::vector<std::string> shape_warnings(const Job& job, LaunchConfig shape, const Results& results,
                                                      std::span<const Check> expectations);

/// As `Report::shape`, before any launch.
[[nodiscard]] LaunchConfig planned_shape(const Job& job);
/// A table's rows for the job's arguments, globals, shape and assumptions.
[[nodiscard]] std::vector<std::vector<std::string>> launch_rows(const Job& job, const LaunchConfig& shape);
[[nodiscard]] Json arguments_json(const Plan& plan);

/// The report's first part: the kernel, and how it is launched.
void print_plan(const Report& report);
void print_report(const Report& report);
/// The same without the costs, the buffers that nobody asked for, or more than the start of the kernel's output.
void print_launch_briefly(const Report& report);
void add_report(const Report& report, Json& document);

}  // namespace cukload::cli
