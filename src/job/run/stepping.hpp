#pragma once

#include "job/run/loaded_job.hpp"

#include <memory>
#include <optional>

namespace cukload::job {

/// Makes the job's launches, and waits for each before the next, so that an error can name its step. A dependent launch
/// follows without a wait, since it is meant to overlap. Throws `kernel_fault` and `timed_out`. For a job of one
/// launch, the caller checks the guards.
[[nodiscard]] Costs launch_step_by_step(const Device& device, const Job& job,
                                        const std::shared_ptr<const LoadedJob>& loaded,
                                        std::optional<double> timeout_seconds);

}  // namespace cukload::job
