#pragma once

#include "compile/engine/pch_shelf.hpp"
#include "compile/engine/site.hpp"

#include <atomic>
#include <mutex>

namespace cukload::detail {

/// What all of an engine's compiles have done with headers.
struct PchActivity {
  std::atomic<int> made = 0;
  std::atomic<int> used = 0;
  /// Held while one is made, so that a batch learns what they weigh before it writes one on each worker.
  std::mutex making;
};

/// Gives what `site` gives for `job`, with the shelf's precompiled header if it has one or one would pay.
/// Throws `WorkerLost` if a worker died while it handled a header: the job should then run without.
[[nodiscard]] NvrtcResult compile_with_pch(const NvrtcJob& job, Site& site, PchShelf& shelf, PchActivity& activity,
                                           const Stop& stop);

}  // namespace cukload::detail
