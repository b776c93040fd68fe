#include "support/shared_library.hpp"

#include "support/fail.hpp"

#include <dlfcn.h>

namespace cukload::detail {

SharedLibrary::SharedLibrary(std::string name)
    : name_(std::move(name)), handle_(::dlopen(name_.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps this text for each thread.
  if (handle_ == nullptr) fail(ErrorCode::unavailable, "{}", ::dlerror());
}

void* SharedLibrary::address(const char* symbol) const noexcept { return ::dlsym(handle_, symbol); }

void SharedLibrary::fail_missing(const char* symbol) const {
  fail(ErrorCode::unavailable, "{} has no {}; cukload needs CUDA 12.4 or newer", name_, symbol);
}

}  // namespace cukload::detail
