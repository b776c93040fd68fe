#pragma once

#include <cukload/device.hpp>
#include <cukload/timing.hpp>

#include "job/run/loaded_job.hpp"

namespace cukload::job {

/// The job's launch, with a `restore` that copies back, on the device, only the buffers and globals that differ from
/// their first values now. So call it after `remember_globals` and a launch. It waits. `loaded` must outlive the work.
[[nodiscard]] TimedWork timed_work(const Device& device, const LoadedJob& loaded);

}  // namespace cukload::job
