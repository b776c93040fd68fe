#pragma once

// What Triton's own launcher does for a kernel, and what its compiler took for granted. Without such hints, neither
// function does anything.

#include "job/plan/draft.hpp"

namespace cukload::job {

/// For a launch that has its shape: adds its attributes, turns programs into blocks, and implies scratch memory.
void shape_like_triton(PlanDraft& draft);

/// Throws `bad_argument` for too little scratch memory, or a value that the code wasn't compiled for.
void check_like_triton(const Plan& plan, const BufferSet& buffers, const LaunchHints& hints);

}  // namespace cukload::job
