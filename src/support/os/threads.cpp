#include "support/os/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <exception>
#include <thread>

namespace cukload::detail {
namespace {

// Address space only: a page costs nothing until it is touched.
constexpr std::size_t stack_bytes = std::size_t{256} << 20U;

struct Job {
  const std::function<void()>* work;
  std::exception_ptr failure;
};

void* run_job(void* opaque) noexcept {
  Job& job = *static_cast<Job*>(opaque);
  try {
    (*job.work)();
  } catch (...) {
    job.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

unsigned usable_cores() noexcept {
  cpu_set_t cores{};
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<unsigned>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

void run_on_large_stack(const std::function<void()>& work) {
  Job job{.work = &work, .failure = nullptr};
  pthread_attr_t attributes;
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread{};
  if (::pthread_create(&thread, &attributes, run_job, &job) == 0) {
    ::pthread_join(thread, nullptr);
  } else {
    run_job(&job);  // Under a tight limit on threads or memory, the caller's stack is the best there is.
  }
  ::pthread_attr_destroy(&attributes);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace cukload::detail
