#include "compile/workers/compile_queue.hpp"

#include "support/access.hpp"
#include "support/fail.hpp"
#include "support/os/threads.hpp"

#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <optional>
#include <thread>
#include <utility>

namespace cukload {
namespace detail {

/// One job, shared by the queue and the caller's handles.
class QueuedCompile {
public:
  QueuedCompile(std::string name, CompileQueue::Work work) : name_(std::move(name)), work_(std::move(work)) {}

  void run() {
    std::unique_lock lock(mutex_);
    if (has_ended()) return;
    is_running_ = true;
    lock.unlock();
    std::optional<Image> image;
    std::exception_ptr failure;
    try {
      image = work_(stop_);
    } catch (...) {
      failure = std::current_exception();
    }
    work_ = nullptr;  // The function holds the compiler, which must not outlive the caller's last handle.

    lock.lock();
    if (!has_ended()) {
      image_ = std::move(image);
      failure_ = failure;
    }
    is_running_ = false;
    changed_.notify_all();
  }

  void cancel() {
    const std::scoped_lock lock(mutex_);
    if (has_ended()) return;
    stop_.cancel();
    failure_ = std::make_exception_ptr(Error(ErrorCode::cancelled, "compiling " + name_ + " was cancelled"));
    if (!is_running_) work_ = nullptr;
    changed_.notify_all();
  }

  void wait_until_idle() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !is_running_; });
  }

  bool wait_for(double seconds) {
    constexpr double a_year = 365 * 86'400.0;  // The clock overflows on a much longer wait.
    const std::chrono::duration<double> time(seconds > 0 ? std::min(seconds, a_year) : 0);
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, time, [this] { return has_ended(); });
  }

  Image get() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return has_ended(); });
    if (!image_) std::rethrow_exception(failure_);
    return *image_;
  }

private:
  [[nodiscard]] bool has_ended() const noexcept { return image_ || failure_; }

  std::string name_;
  CompileQueue::Work work_;
  Stop stop_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_running_ = false;
  std::optional<Image> image_;
  std::exception_ptr failure_;
};

/// Shared by the copies of a `PendingImage`. The destructor cancels the compile and waits for it, so that no thread is
/// still compiling when the process exits.
class PendingState {
public:
  explicit PendingState(std::shared_ptr<QueuedCompile> task) noexcept : task_(std::move(task)) {}
  PendingState(const PendingState&) = delete;
  PendingState(PendingState&&) = delete;
  PendingState& operator=(const PendingState&) = delete;
  PendingState& operator=(PendingState&&) = delete;
  ~PendingState() {
    if (process_ != ::getpid()) return;  // In a forked child, the compile belongs to the parent.
    task_->cancel();
    task_->wait_until_idle();
  }

  [[nodiscard]] QueuedCompile& task() const noexcept { return *task_; }

private:
  std::shared_ptr<QueuedCompile> task_;
  pid_t process_ = ::getpid();
};

CompileQueue::CompileQueue(int most_threads)
    : most_threads_(most_threads > 0 ? static_cast<unsigned>(most_threads) : usable_cores()) {}

PendingImage CompileQueue::submit(std::string name, Work work) {
  const auto task = std::make_shared<QueuedCompile>(std::move(name), std::move(work));
  auto pending = Access::make<PendingImage>(std::make_shared<PendingState>(task));
  const std::scoped_lock lock(mutex_);
  if (std::exchange(process_, ::getpid()) != ::getpid()) {
    // A forked child has the parent's counts, but not its threads.
    threads_ = 0;
    waiting_.clear();
  }
  if (threads_ < most_threads_) {
    try {
      std::thread([self = shared_from_this()] { self->drain(); }).detach();
      ++threads_;
    } catch (const std::system_error& error) {
      if (threads_ == 0) fail(ErrorCode::unavailable, "can't start a thread to compile on: {}", error.what());
    }
  }
  waiting_.push_back(task);
  return pending;
}

void CompileQueue::drain() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty()) {
    const std::shared_ptr<QueuedCompile> task = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    task->run();
    lock.lock();
  }
  --threads_;
}

}  // namespace detail

PendingImage::PendingImage(std::shared_ptr<detail::PendingState> state) noexcept : state_(std::move(state)) {}

Image PendingImage::get() const { return state_->task().get(); }
bool PendingImage::ready() const { return wait_for(0); }
bool PendingImage::wait_for(double seconds) const { return state_->task().wait_for(seconds); }
void PendingImage::cancel() const { state_->task().cancel(); }

}  // namespace cukload
