#pragma once

#include "plan/draft.hpp"

#include <string>

namespace cukload::cli {

/// As `--grid` and `--block` take it: "4", "16,16".
[[nodiscard]] std::string extents_text(Dim3 extents);

/// The block for a launch that can't leave it automatic.
[[nodiscard]] Dim3 usual_block(const Draft& draft, const Problem& problem);

/// The fewest blocks that give each item a thread.
[[nodiscard]] Dim3 blocks_covering(Dim3 items, Dim3 block) noexcept;

}  // namespace cukload::cli
