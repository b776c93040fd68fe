#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cukload::detail {

/// Threads that sleep between tasks, and are started as tasks need them. It takes one task at a time.
class ThreadPool {
public:
  using Task = std::function<void(std::size_t member)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool(ThreadPool&&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ThreadPool& operator=(ThreadPool&&) = delete;
  ~ThreadPool();

  /// Runs `task` here as member 0, and on up to `members - 1` threads: those that wake before it has ended here.
  /// So the members must share out the work themselves. Waits for them, and throws what one of them threw.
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
