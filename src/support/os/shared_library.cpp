#include "support/os/shared_library.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <chrono>
#include <mutex>
#include <new>

namespace cukload::detail {
namespace {

bool is_limited(int resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/// Held while cukload opens a library, and during a fork.
std::timed_mutex& opening_or_forking() {
  static constinit std::timed_mutex mutex;
  return mutex;
}

/// The wait for that mutex is bounded, because the caller may hold a lock of the C library's that the other thread
/// needs, as when it forks from a library's constructor.
auto end_of_wait() { return std::chrono::system_clock::now() + std::chrono::seconds(5); }

}  // namespace

// NVRTC's constructors register thousands of exit handlers. A child that was forked among them would hang in `exit`, on
// the lock of that list.
void* open_library(const std::string& name) {
  static thread_local bool fork_has_lock = false;
  const auto before_fork = [] { fork_has_lock = opening_or_forking().try_lock_until(end_of_wait()); };
  const auto after_fork = [] {
    if (fork_has_lock) opening_or_forking().unlock();
  };
  [[maybe_unused]] static const int registered = ::pthread_atfork(before_fork, after_fork, after_fork);
  const std::unique_lock no_fork(opening_or_forking(), end_of_wait());
  return ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
}

SharedLibrary::SharedLibrary(std::string name) : name_(std::move(name)), handle_(open_library(name_)) {
  if (handle_ != nullptr) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this text for each thread.
  const std::string_view cause = ::dlerror();
  // glibc doesn't say why a mapping failed. Under a memory limit, assume that memory ran out. Otherwise a noexec mount
  // is the likelier cause.
  if (contains(cause, " map ") && (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))) throw std::bad_alloc();
  fail(ErrorCode::unavailable, "{}", cause);
}

void* SharedLibrary::address(const char* symbol) const noexcept { return ::dlsym(handle_, symbol); }

void SharedLibrary::fail_missing(const char* symbol) const {
  fail(ErrorCode::unavailable, "{} has no {}; cukload needs CUDA 12.4 or newer", name_, symbol);
}

}  // namespace cukload::detail
