#pragma once

// What a launch left on the GPU, and the checks of `--expect` on that.

#include "check/check.hpp"
#include "check/coverage.hpp"
#include "run/loaded_job.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

/// A buffer or global after a launch.
struct Result {
  std::string name{};
  Array data{};
  std::optional<Coverage> coverage{};  ///< Of a buffer.
  const Wanted* wanted = nullptr;      ///< If it was asked for.
  bool is_touched = false;             ///< The launch is known to have written some of it.
  std::vector<bool> unwritten{};       ///< For each number, where a second launch has told. Otherwise empty.
};

struct Results {
  std::vector<Result> shown{};    ///< The plan's buffers in order, then the globals that were asked for.
  std::vector<Result> globals{};  ///< Each that the job remembers, unless it holds an address.
};

/// Waits for the launch.
[[nodiscard]] Results download_results(const Job& job, const LoadedJob& loaded);

/// Where an assumed output still has zeros, launches again to learn which were stored. `launch` must wait. Buffers that
/// `--expect` doesn't name are left out unless `is_compared`. The job's globals must have been remembered.
void find_unwritten(const Job& job, const LoadedJob& loaded, bool is_compared, const std::function<void()>& launch,
                    Results& results);

/// Adds to a check of `mine` the numbers that it lacks. `theirs` is null for a value, which has them all.
void count_unwritten(const Job& job, const Result& mine, const Result* theirs, Check& check);

[[nodiscard]] std::vector<Check> check_expectations(const Job& job, const Results& results);

}  // namespace cukload::cli
