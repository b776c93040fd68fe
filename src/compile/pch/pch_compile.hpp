#pragma once

#include "compile/pch/pch_cache_entry.hpp"
#include "compile/workers/executor.hpp"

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

/// Gives what `executor` gives for `job`, with the shelf's precompiled header if it has one or one would pay.
/// Throws `WorkerLost` if a worker died while it handled a header: the job should then run without.
[[nodiscard]] NvrtcResult compile_with_pch(const NvrtcJob& job, Executor& executor, PchCacheEntry& entry,
                                           PchActivity& activity, const Stop& stop);

}  // namespace cukload::detail
