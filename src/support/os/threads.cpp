#include "support/os/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <thread>

namespace cukload::detail {
namespace {

// Address space only: a page costs nothing until it is touched.
constexpr std::size_t stack_bytes = std::size_t{256} << 20U;

struct ThreadCall {
  const std::function<void()>* work;
  std::exception_ptr failure;
};

bool& has_large_stack() noexcept {
  thread_local bool has_one = false;
  return has_one;
}

void* run_call(void* opaque) noexcept {
  ThreadCall& call = *static_cast<ThreadCall*>(opaque);
  try {
    (*call.work)();
  } catch (...) {
    call.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

unsigned usable_cores() noexcept {
  cpu_set_t cores{};
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

std::thread start_thread_without_signals(std::function<void()> work) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const auto restore = [](const sigset_t* mask) { ::pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<const sigset_t, decltype(restore)> restorer(&before, restore);
  return std::thread(std::move(work));
}

void run_on_large_stack(const std::function<void()>& work) {
  if (has_large_stack()) {
    work();
    return;
  }
  ThreadCall call{.work = &work, .failure = nullptr};
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  const auto start = [](void* opaque) noexcept {
    has_large_stack() = true;
    return run_call(opaque);
  };
  if (::pthread_create(&thread, &attributes, start, &call) == 0) {
    ::pthread_join(thread, nullptr);
  } else {
    run_call(&call);  // Under a tight limit on threads or memory, the caller's stack is the best there is.
  }
  ::pthread_attr_destroy(&attributes);
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace cukload::detail
