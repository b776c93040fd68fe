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
  [[nodiscard]] bool allows(int nap_ms);
  void give_up() noexcept { left_ms_ = 0; }

private:
  const Stop& stop_;
  const CacheKey& key_;
  int left_ms_;
};

/// The entries that the threads of this process are making.
struct Makers {
  struct Maker;

  std::mutex mutex;
  std::condition_variable finished;
  std::map<std::string, std::shared_ptr<Maker>> by_digest;
};

/// Takes the turn among threads, or waits until the thread that has it is done.
class ThreadTurn {
public:
  ThreadTurn(Makers& makers, std::string digest, LockWaitBudget& patience);
  ThreadTurn(const ThreadTurn&) = delete;
  ThreadTurn(ThreadTurn&&) = delete;
  ThreadTurn& operator=(const ThreadTurn&) = delete;
  ThreadTurn& operator=(ThreadTurn&&) = delete;
  ~ThreadTurn();

  /// What another thread made meanwhile. If null, the caller is to make it.
  [[nodiscard]] const Cache::Payload& received() const noexcept { return received_; }
  /// Gives the waiting threads the result, which may be too large for the cache to hold.
  void hand_on(Cache::Payload payload);

private:
  Makers& makers_;
  std::string digest_;
  std::shared_ptr<Makers::Maker> own_;
  Cache::Payload received_;
};

/// Takes the turn among processes, or waits until the process that has it is done or shows no life.
class ProcessTurn {
public:
  ProcessTurn(const Folder& work, const std::string& digest, int stall_ms, LockWaitBudget& patience);
  ProcessTurn(const ProcessTurn&) = delete;
  ProcessTurn(ProcessTurn&&) = delete;
  ProcessTurn& operator=(const ProcessTurn&) = delete;
  ProcessTurn& operator=(ProcessTurn&&) = delete;
  ~ProcessTurn();

  /// Whether another's turn has ended and the next is open. If not, the caller goes ahead, with the lock or without.
  [[nodiscard]] bool passed() const noexcept { return outcome_ == LockFile::Outcome::retired; }

private:
  class Heartbeat;

  LockFile lock_;
  LockFile::Outcome outcome_;
  std::unique_ptr<Heartbeat> heartbeat_;
};

}  // namespace cukload::detail
