#include "compile/cache/entry_locks.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace cukload::detail {

bool LockWaitBudget::allows(int pause_ms) {
  if (stop_.requested()) stop_.check("waiting for another compile of " + key_.subject);
  if (left_ms_ <= 0) return false;
  left_ms_ -= pause_ms;
  return true;
}

struct PendingEntries::Owner {
  pid_t process = ::getpid();
  std::thread::id thread = std::this_thread::get_id();
  bool done = false;
  Cache::Payload result{};
};

ThreadEntryLock::ThreadEntryLock(PendingEntries& pending, std::string digest, LockWaitBudget& budget)
    : pending_(pending), digest_(std::move(digest)) {
  std::unique_lock lock(pending_.mutex);
  while (!received_) {
    const auto found = pending_.by_digest.find(digest_);
    // A forked child has the record of its parent's threads, but not the threads.
    if (found == pending_.by_digest.end() || found->second->process != ::getpid()) {
      own_ = std::make_shared<PendingEntries::Owner>();
      pending_.by_digest[digest_] = own_;
      return;
    }
    const std::shared_ptr<const PendingEntries::Owner> other = found->second;
    if (other->thread == std::this_thread::get_id()) {
      budget.give_up();
      return;
    }
    while (!other->done) {
      if (!budget.allows(Stop::poll_ms)) return;
      pending_.finished.wait_for(lock, std::chrono::milliseconds(Stop::poll_ms), [&] { return other->done; });
    }
    received_ = other->result;
  }
}

ThreadEntryLock::~ThreadEntryLock() {
  if (!own_) return;
  const std::scoped_lock lock(pending_.mutex);
  own_->done = true;
  pending_.by_digest.erase(digest_);
  pending_.finished.notify_all();
}

void ThreadEntryLock::share_result(Cache::Payload payload) {
  // No other thread reads the result until the destructor has set `done`.
  if (own_) own_->result = std::move(payload);
}

/// Touches a lock file at intervals, so that waiters can tell a slow owner from a stopped one.
class ProcessEntryLock::Heartbeat {
public:
  Heartbeat(const Descriptor& file, int interval_ms) : file_(file), interval_(interval_ms) {
    // The thread inherits this mask, so it never takes a signal that the application waits for.
    sigset_t all{};
    sigset_t before{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    // Without the thread, a long compile is at worst done twice.
    started_ = ::pthread_create(&thread_, nullptr, &beat, this) == 0;
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat(Heartbeat&&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  Heartbeat& operator=(Heartbeat&&) = delete;

  ~Heartbeat() {
    {
      const std::scoped_lock lock(mutex_);
      ending_ = true;
    }
    wake_.notify_one();
    if (started_) ::pthread_join(thread_, nullptr);
  }

private:
  static void* beat(void* argument) {
    auto& self = *static_cast<Heartbeat*>(argument);
    std::unique_lock lock(self.mutex_);
    while (!self.wake_.wait_for(lock, self.interval_, [&] { return self.ending_; })) touch(self.file_);
    return nullptr;
  }

  const Descriptor& file_;
  std::chrono::milliseconds interval_;
  std::mutex mutex_;
  std::condition_variable wake_;
  pthread_t thread_{};
  bool started_ = false;
  bool ending_ = false;
};

ProcessEntryLock::ProcessEntryLock(const Folder& work, const std::string& digest, int stall_ms, LockWaitBudget& budget)
    : lock_(work, stored_name(digest, StoredKind::lock), LockFile::Use::transient), outcome_(lock_.try_lock()) {
  double last_beat = 0;
  int silent_ms = 0;
  for (int pause_ms = 1; outcome_ == LockFile::Outcome::busy; pause_ms = std::min(2 * pause_ms, Stop::poll_ms)) {
    // Only a change in the timestamp counts, since the owner may be on a machine with a different clock.
    const double beat = lock_.modified();
    if (beat != std::exchange(last_beat, beat)) silent_ms = 0;
    if (silent_ms >= stall_ms) {
      // With the file gone, one waiter takes a new lock, and latecomers don't wait for the stopped owner.
      lock_.unlink();
      outcome_ = lock_.try_lock();
      break;
    }
    if (!budget.allows(pause_ms)) break;
    sleep_ms(pause_ms);
    silent_ms += pause_ms;
    outcome_ = lock_.try_lock();
  }
  if (outcome_ == LockFile::Outcome::held) {
    touch(lock_.file());
    heartbeat_ = std::make_unique<Heartbeat>(lock_.file(), std::max(1, stall_ms / 10));
  }
}

ProcessEntryLock::~ProcessEntryLock() {
  // In a forked child, which has closed the file, there is no thread to join.
  if (!lock_.file()) [[maybe_unused]]
    const Heartbeat* const abandoned = heartbeat_.release();
}

}  // namespace cukload::detail
