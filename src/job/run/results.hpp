#pragma once

// What a launch left on the GPU, and the checks of `--expect` on that.

#include "job/check/check.hpp"
#include "job/check/coverage.hpp"
#include "job/run/loaded_job.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// A buffer or global after a launch.
struct ArrayResult {
  std::string name{};
  Array data{};
  std::optional<Coverage> coverage{};          ///< Empty for a global.
  const RequestedOutput* requested = nullptr;  ///< Null unless it is printed, saved or checked.
  bool is_touched = false;                     ///< The launch is known to have written some of it.
  std::vector<bool> unwritten{};               ///< A flag for each number, if `find_unwritten` has tested the buffer.
};

struct JobResults {
  std::vector<ArrayResult> shown{};    ///< The job's buffers in order, then the globals that were asked for.
  std::vector<ArrayResult> globals{};  ///< The remembered globals, except those that hold addresses.
};

/// Waits for the launch.
[[nodiscard]] JobResults download_results(const Job& job, const LoadedJob& loaded);

/// If an assumed output still has zeros, launches again to learn which of them the kernel stored. Without
/// `is_compared`, only buffers with an expectation are tested. `launch` must wait, and the job's globals must have been
/// remembered.
void find_unwritten(const Job& job, const LoadedJob& loaded, bool is_compared, const std::function<void()>& launch,
                    JobResults& results);

/// Counts in `check` the numbers that the reference wrote and the kernel didn't. `theirs` is null for an expected
/// value, which has every number.
void count_unwritten(const Job& job, const ArrayResult& mine, const ArrayResult* theirs, Check& check);

[[nodiscard]] std::vector<Check> check_expectations(const Job& job, const JobResults& results);

/// A warning for each buffer that the launch looks too small for.
[[nodiscard]] std::vector<std::string> shape_warnings(const KernelInfo& kernel, LaunchConfig shape,
                                                      const JobResults& results, std::span<const Check> expectations);

}  // namespace cukload::job
