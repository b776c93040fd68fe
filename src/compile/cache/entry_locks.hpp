#pragma once

// Locks that let only one caller make a cache entry: first among the threads of a process, then among processes.

#include "compile/cache/cache.hpp"
#include "compile/cache/folder.hpp"
#include "compile/cache/lock_file.hpp"
#include "support/stop.hpp"

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace cukload::detail {

/// How much longer this caller waits for a cache lock. Counts sleeps, not wall time, so a suspended job does not time
/// out.
class LockWaitBudget {
public:
  LockWaitBudget(const Stop& stop, const CacheKey& key, int longest_ms)
      : stop_(stop), key_(key), left_ms_(longest_ms) {}

  /// Whether the caller may sleep once more, for `pause_ms`. Throws if a stop is requested.
  [[nodiscard]] bool allows(int pause_ms);
  void give_up() noexcept { left_ms_ = 0; }

private:
  const Stop& stop_;
  const CacheKey& key_;
  int left_ms_;
};

/// The entries that the threads of this process are making.
struct PendingEntries {
  struct Owner;

  std::mutex mutex;
  std::condition_variable finished;
  std::map<std::string, std::shared_ptr<Owner>> by_digest;
};

/// Locks an entry against other threads, or waits for the result of the thread that holds the lock.
class ThreadEntryLock {
public:
  ThreadEntryLock(PendingEntries& pending, std::string digest, LockWaitBudget& budget);
  ThreadEntryLock(const ThreadEntryLock&) = delete;
  ThreadEntryLock(ThreadEntryLock&&) = delete;
  ThreadEntryLock& operator=(const ThreadEntryLock&) = delete;
  ThreadEntryLock& operator=(ThreadEntryLock&&) = delete;
  ~ThreadEntryLock();

  /// The payload that another thread made during the wait. If null, the caller must make the payload.
  [[nodiscard]] const Cache::Payload& received() const noexcept { return received_; }
  /// Passes the result directly to the waiting threads, since it may be too large for the cache.
  void share_result(Cache::Payload payload);

private:
  PendingEntries& pending_;
  std::string digest_;
  std::shared_ptr<PendingEntries::Owner> own_;
  Cache::Payload received_;
};

/// Locks an entry against other processes, or waits until the lock's owner finishes or its heartbeat stops.
class ProcessEntryLock {
public:
  ProcessEntryLock(const Folder& work, const std::string& digest, int stall_ms, LockWaitBudget& budget);
  ProcessEntryLock(const ProcessEntryLock&) = delete;
  ProcessEntryLock(ProcessEntryLock&&) = delete;
  ProcessEntryLock& operator=(const ProcessEntryLock&) = delete;
  ProcessEntryLock& operator=(ProcessEntryLock&&) = delete;
  ~ProcessEntryLock();

  /// Whether the previous owner has removed the lock file, so that the caller must lock a new file. Otherwise the
  /// caller goes ahead, with or without the lock.
  [[nodiscard]] bool must_retry() const noexcept { return outcome_ == LockFile::Outcome::unlinked; }

private:
  class Heartbeat;

  LockFile lock_;
  LockFile::Outcome outcome_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

}  // namespace cukload::detail
