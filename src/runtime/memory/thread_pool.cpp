#include "runtime/memory/thread_pool.hpp"

#include <system_error>
#include <utility>

namespace cukload::detail {

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadPool::run(std::size_t members, const Task& task) {
  try {
    while (threads_.size() + 1 < members) threads_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer members do the same work.
  }
  std::unique_lock lock(mutex_);
  task_ = &task;
  members_ = members;
  joined_ = 0;
  wanted_.notify_all();
  work(lock);
  members_ = 0;
  ended_.wait(lock, [this] { return working_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadPool::work(std::unique_lock<std::mutex>& lock) {
  const std::size_t member = joined_++;
  const Task& task = *task_;
  ++working_;
  lock.unlock();
  std::exception_ptr failure;
  try {
    task(member);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  if (!failure_) failure_ = std::move(failure);
  if (--working_ == 0) ended_.notify_one();
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wanted_.wait(lock, [this] { return is_stopping_ || joined_ < members_; });
    if (is_stopping_) return;
    work(lock);
  }
}

}  // namespace cukload::detail
