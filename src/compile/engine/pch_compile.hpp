#pragma once

#include "compile/engine/pch_shelf.hpp"
#include "compile/engine/site.hpp"

#include <atomic>

namespace cukload::detail {

struct PchCounts {
  std::atomic<int> made = 0;
  std::atomic<int> used = 0;
};

/// Gives what `site` gives for `job`, with the shelf's precompiled header if it has one or one would pay.
/// Throws `WorkerLost` if a worker died while it handled a header: the job should then run without.
[[nodiscard]] NvrtcResult compile_with_pch(const NvrtcJob& job, Site& site, PchShelf& shelf, PchCounts& counts,
                                           const Stop& stop);

}  // namespace cukload::detail
