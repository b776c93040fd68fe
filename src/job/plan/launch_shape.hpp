#pragma once

#include "job/plan/draft.hpp"

namespace cukload::job {

/// The block for a launch that can't leave it automatic.
[[nodiscard]] Dim3 usual_block(const PlanDraft& draft, const ProblemSize& problem);

/// The fewest blocks that give each item a thread.
[[nodiscard]] Dim3 blocks_covering(Dim3 items, Dim3 block) noexcept;

}  // namespace cukload::job
