#pragma once

#include "job/reference/reference_outputs.hpp"

#include <memory>

namespace cukload::job {

/// Sets the job's buffers and launches, for a spec with a capture: the captured launch, or the user's kernel in its
/// place.
void plan_replay(const std::shared_ptr<const BuiltFile>& build, const JobSpec& spec, Job& job);

/// What the captured launch left in the job's buffers and in its globals.
[[nodiscard]] ReferenceOutputs captured_outputs(const Job& job, const std::string& label);

}  // namespace cukload::job
