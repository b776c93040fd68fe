#pragma once

#include "job/build/kernel_file.hpp"

#include <vector>

namespace cukload::job {

/// All that a job is made from. Its launches are of one file's kernels, and run in order.
struct JobSpec {
  KernelFile file;
  BuildSpec build{};
  std::vector<LaunchSpec> launches{};
  CheckSpec checks{};
  /// Whether to apply the `--print` and `--expect` of the file's defaults. A job of several launches never does.
  bool takes_file_checks = true;
};

}  // namespace cukload::job
