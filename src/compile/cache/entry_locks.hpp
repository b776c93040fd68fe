#pragma once

// Whose turn it is to make an entry: first among the threads of a process, then among processes.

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

/// What is left of one caller's patience. It counts the caller's own naps and reads no clock, so that time
/// which a whole job spends suspended is held against no one.
class LockWaitBudget {
public:
  LockWaitBudget(const Stop& stop, const CacheKey& key, int longest_ms)
      : stop_(stop), key_(key), left_ms_(longest_ms) {}

  /// Whether to take one more nap. Throws if a stop is requested.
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

/// Takes the turn among threads, or waits until the thread that has it is done.
class ThreadEntryLock {
public:
  ThreadEntryLock(PendingEntries& pending, std::string digest, LockWaitBudget& budget);
  ThreadEntryLock(const ThreadEntryLock&) = delete;
  ThreadEntryLock(ThreadEntryLock&&) = delete;
  ThreadEntryLock& operator=(const ThreadEntryLock&) = delete;
  ThreadEntryLock& operator=(ThreadEntryLock&&) = delete;
  ~ThreadEntryLock();

  /// What another thread made meanwhile. If null, the caller is to make it.
  [[nodiscard]] const Cache::Payload& received() const noexcept { return received_; }
  /// Gives the waiting threads the result, which may be too large for the cache to hold.
  void share_result(Cache::Payload payload);

private:
  PendingEntries& pending_;
  std::string digest_;
  std::shared_ptr<PendingEntries::Owner> own_;
  Cache::Payload received_;
};

/// Takes the turn among processes, or waits until the process that has it is done or shows no life.
class ProcessEntryLock {
public:
  ProcessEntryLock(const Folder& work, const std::string& digest, int stall_ms, LockWaitBudget& budget);
  ProcessEntryLock(const ProcessEntryLock&) = delete;
  ProcessEntryLock(ProcessEntryLock&&) = delete;
  ProcessEntryLock& operator=(const ProcessEntryLock&) = delete;
  ProcessEntryLock& operator=(ProcessEntryLock&&) = delete;
  ~ProcessEntryLock();

  /// Whether another's turn has ended and the next is open. If not, the caller goes ahead, with the lock or without.
  [[nodiscard]] bool must_retry() const noexcept { return outcome_ == LockFile::Outcome::unlinked; }

private:
  class Heartbeat;

  LockFile lock_;
  LockFile::Outcome outcome_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

}  // namespace cukload::detail
