#pragma once

#include "options/options.hpp"
#include "tuning/sweep.hpp"
#include "verbs/tune/shard_placement.hpp"

#include <filesystem>

namespace cukload::cli {

struct SweepReport {
  DeviceInfo gpu{};
  std::filesystem::path folder{};
  detail::SweepOutcome outcome{};
};

/// Runs the sweep, with its variants in a child process, and shows its progress.
[[nodiscard]] SweepReport sweep_in_child(const Options& options, const detail::SweepPlan& plan, int device);

}  // namespace cukload::cli
