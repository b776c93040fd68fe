#pragma once

#include "verbs/sanitize/findings.hpp"
#include "verbs/shared/open_job.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::cli {

struct SanitizerReport {
  std::vector<std::string> tools{};  ///< Those that have run.
  std::vector<SanitizerFinding> findings{};
  bool is_cut_short = false;  ///< A tool had more reports than it listed.
};

/// In the toolkit, or on `PATH`. Throws `unavailable`, with the remedy.
[[nodiscard]] std::filesystem::path find_sanitizer();

/// Runs the job and its reference kernels under each tool that the options name, in a process of its own. Throws
/// `unavailable` if a tool can't check the job, and what the launch throws if the tool finds no cause.
void sanitize(const PlannedJobs& planned, const Options& options, job::JobRunner& runner, SanitizerReport& report);

}  // namespace cukload::cli
