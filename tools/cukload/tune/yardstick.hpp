#pragma once

// What a variant's results must agree with.

#include "against/reference.hpp"
#include "run/execution.hpp"
#include "run/loaded_job.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// A buffer or global after a launch.
struct Output {
  std::string name{};
  Array data{};
  bool changed = false;
  const Wanted* wanted = nullptr;
};

/// The results of the first variant or of a reference, under the names that the variants have for them.
struct Yardstick {
  std::string label{};
  std::vector<Output> outputs{};
};

/// Every buffer, and the globals that were asked for. Call it after a launch.
[[nodiscard]] std::vector<Output> download_outputs(const Job& job, const LoadedJob& loaded);

[[nodiscard]] Yardstick yardstick_of(const ReferenceJob& reference, Outcome outcome, const Job& checked);

/// Throws `check_failed` unless the outputs meet `--expect`, and agree with each yardstick wherever either changed.
void require_right(const Job& job, const std::vector<Output>& outputs, const std::vector<Yardstick>& yardsticks);

}  // namespace cukload::cli
