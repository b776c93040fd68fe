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
  std::optional<Coverage> coverage{};          ///< Of a buffer.
  const RequestedOutput* requested = nullptr;  ///< If it was asked for.
  bool is_touched = false;                     ///< The launch is known to have written some of it.
  std::vector<bool> unwritten{};               ///< For each number, where a second launch has told. Otherwise empty.
};

struct JobResults {
  std::vector<ArrayResult> shown{};    ///< The job's buffers in order, then the globals that were asked for.
  std::vector<ArrayResult> globals{};  ///< Each that the job remembers, unless it holds an address.
};

/// Waits for the launch.
[[nodiscard]] JobResults download_results(const Job& job, const LoadedJob& loaded);

/// Where an assumed output still has zeros, launches again to learn which were stored. `launch` must wait. Buffers that
/// `--expect` doesn't name are left out unless `is_compared`. The job's globals must have been remembered.
void find_unwritten(const Job& job, const LoadedJob& loaded, bool is_compared, const std::function<void()>& launch,
                    JobResults& results);

/// Adds to a check of `mine` the numbers that it lacks. `theirs` is null for a value, which has them all.
void count_unwritten(const Job& job, const ArrayResult& mine, const ArrayResult* theirs, Check& check);

[[nodiscard]] std::vector<Check> check_expectations(const Job& job, const JobResults& results);

/// One for each buffer that the launch looks too small for.
[[nodiscard]] std::vector<std::string> shape_warnings(const KernelInfo& kernel, LaunchConfig shape,
                                                      const JobResults& results, std::span<const Check> expectations);

}  // namespace cukload::job
