#pragma once

#include <cukload/device.hpp>
#include <cukload/timing.hpp>

#include "job/run/loaded_job.hpp"

namespace cukload::job {

/// The job's launches as work to time. Its `restore` copies back only the buffers and globals that have changed by now,
/// so call this after `remember_globals` and one launch. Waits for the GPU. `loaded` must outlive the work.
[[nodiscard]] TimedWork timed_work(const Device& device, const LoadedJob& loaded);

}  // namespace cukload::job
