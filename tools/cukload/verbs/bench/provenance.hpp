#pragma once

#include "job/bench/measurement.hpp"
#include "output/run_report.hpp"
#include "output/saved_result.hpp"

namespace cukload::cli {

/// A measurement's samples, with all that they depend on.
[[nodiscard]] SavedResult describe_result(const RunReport& run, const job::JobSpec& spec,
                                          const job::Measurement& measurement, const DeviceInfo& gpu,
                                          const Compiler& compiler, const job::BenchSpec& bench);

}  // namespace cukload::cli
