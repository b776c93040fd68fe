#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cukload::detail {

/// Threads that sleep between tasks, and are started as tasks need them. The pool runs one task at a time.
class ThreadPool {
public:
  using Task = std::function<void(std::size_t member)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool(ThreadPool&&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ThreadPool& operator=(ThreadPool&&) = delete;
  ~ThreadPool();

  /// Runs `task` on the calling thread as member 0, and on up to `members - 1` pool threads. A pool thread that wakes
  /// after member 0 has finished doesn't run the task, so the members must share out the work dynamically. Waits for
  /// all running members, and rethrows the first exception.
  void run(std::size_t members, const Task& task);

private:
  void serve();
  void work(std::unique_lock<std::mutex>& lock);

  std::vector<std::thread> threads_;
  std::mutex mutex_;  // Guards the rest.
  std::condition_variable wanted_;
  std::condition_variable ended_;
  const Task* task_ = nullptr;
  std::size_t members_ = 0;
  std::size_t joined_ = 0;
  std::size_t working_ = 0;
  std::exception_ptr failure_;
  bool is_stopping_ = false;
};

}  // namespace cukload::detail
