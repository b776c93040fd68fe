#pragma once

#include "bench/measurement.hpp"
#include "output/saved_result.hpp"
#include "run/prepare.hpp"

namespace cukload::cli {

/// A measurement's samples, with all that they depend on. `shape` is what was launched.
[[nodiscard]] SavedResult describe_result(const Prepared& prepared, const LaunchConfig& shape,
                                          const Measurement& measurement, const DeviceInfo& gpu,
                                          const Compiler& compiler, const Options& options);

}  // namespace cukload::cli
