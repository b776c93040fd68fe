#pragma once

#include "compile/pch/pch_cache_entry.hpp"
#include "compile/pch/pch_prefix.hpp"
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

/// A compile is slow from this much CPU time on, which doesn't depend on the machine's load. Reading a large
/// precompiled header takes about a third of this time.
inline constexpr double slow_compile_ms = 200;

/// An entry for each of a job's prefixes. A prefix with a null entry isn't precompiled.
using PchEntries = std::vector<std::unique_ptr<PchCacheEntry>>;

struct PchOutcome {
  NvrtcRun run{};
  /// The prefixes from this index on might have saved more time than the precompiled header that was used, if any.
  std::size_t first_promising = 0;
};

/// Compiles the job on `executor`, with the precompiled header of its longest prefix that has one. First makes a header
/// for a longer prefix, if that is due. Throws `WorkerLost` if a worker died while handling a precompiled header, and
/// the job should then run without one.
[[nodiscard]] PchOutcome compile_with_pch(const PchPrefixes& prefixes, const PchEntries& entries, Executor& executor,
                                          PchActivity& activity, const Stop& stop);

/// Counts a compile towards precompiling its promising prefixes: at the next compile if this one was slow, and after a
/// few more if it was quick.
void note_compile(const PchOutcome& outcome, const PchEntries& entries);

}  // namespace cukload::detail
