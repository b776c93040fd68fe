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
  /// Whether what the file's defaults print and expect counts too. They are about a job of one launch.
  bool takes_file_checks = true;
};

}  // namespace cukload::job
