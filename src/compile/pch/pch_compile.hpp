#pragma once

#include "compile/pch/pch_cache_entry.hpp"
#include "compile/workers/executor.hpp"

#include <atomic>
#include <mutex>

namespace cukload::detail {

/// Counts the precompiled headers that a dispatcher's compiles have made and used.
struct PchActivity {
  std::atomic<int> made = 0;
  std::atomic<int> used = 0;
  /// Held while a header is made, so that a batch learns a header's size before writing one on each worker.
  std::mutex making;
};

/// Compiles `job` on `executor`. Uses the entry's precompiled header, and first makes one if that is likely to save
/// time. Throws `WorkerLost` if a worker died while handling a precompiled header, and the job should then run without
/// one.
[[nodiscard]] NvrtcResult compile_with_pch(const NvrtcJob& job, Executor& executor, PchCacheEntry& entry,
                                           PchActivity& activity, const Stop& stop);

}  // namespace cukload::detail
