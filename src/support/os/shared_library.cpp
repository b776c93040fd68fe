#include "support/os/shared_library.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <new>

namespace cukload::detail {
namespace {

bool is_limited(int resource) {
  rlimit limit{};
  return ::getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

SharedLibrary::SharedLibrary(std::string name)
    : name_(std::move(name)), handle_(::dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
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
