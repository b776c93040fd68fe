#include "compile/workers/child.hpp"

#include "support/fail.hpp"
#include "support/os/threads.hpp"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

namespace cukload::detail {
namespace {

/// A reaper may outlive every object of the library, so `dlclose` must leave its code in place.
bool pin_this_library() {
  Dl_info self{};
  return ::dladdr(reinterpret_cast<void*>(&pin_this_library), &self) != 0 &&
         ::dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) != nullptr;
}

std::string describe_exit(const siginfo_t& end) {
  if (end.si_code == CLD_EXITED) return fmt::format("exited with status {}", end.si_status);
  if (end.si_code != CLD_KILLED && end.si_code != CLD_DUMPED) return "died";
  return "was ended by " + signal_name(end.si_status);
}

}  // namespace

struct Child::State {
  pid_t pid = 0;
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> has_ended = false;
  siginfo_t end{};

  /// The zombie is reaped only under the lock, so that the destructor can't kill another process that has reused its
  /// ID.
  void reap() noexcept {
    siginfo_t seen{};
    int result = 0;
    while ((result = ::waitid(P_PID, static_cast<id_t>(pid), &seen, WEXITED | WNOWAIT)) != 0 && errno == EINTR) {
    }
    const std::scoped_lock lock(mutex);
    if (result == 0) {
      end = seen;
      ::waitpid(pid, nullptr, WNOHANG);
    }
    has_ended = true;
    changed.notify_all();
  }
};

Child::Child(const Command& command, const Streams& streams, std::function<void()> on_end)
    : state_(std::make_shared<State>()), parent_(::getpid()) {
  [[maybe_unused]] static const bool pinned = pin_this_library();
  state_->pid = start_process(command, streams, ProcessGroup::own);

  try {
    start_thread_without_signals([state = state_, ended = std::move(on_end)] {
      state->reap();
      ended();
    }).detach();
  } catch (const std::exception& error) {
    ::kill(state_->pid, SIGKILL);
    state_->reap();
    fail(ErrorCode::unavailable, "can't watch {}: {}", command.words.front(), error.what());
  }
}

Child::~Child() {
  if (!is_running()) return;
  const std::scoped_lock lock(state_->mutex);
  if (!state_->has_ended) ::kill(-state_->pid, SIGKILL);
}

bool Child::is_running() const noexcept { return !state_->has_ended && ::getpid() == parent_; }

std::string Child::wait_for_exit() const {
  std::unique_lock lock(state_->mutex);
  state_->changed.wait_for(lock, std::chrono::seconds(5), [&] { return state_->has_ended.load(); });
  return describe_exit(state_->end);
}

}  // namespace cukload::detail
