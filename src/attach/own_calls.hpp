#pragma once

// The library's own calls to the program's driver, which no hook sees.

#include <cuda.h>

#include <atomic>
#include <cstdint>

namespace cukload::attach {

/// `path` is the loader's own string.
void note_driver(const char* path) noexcept;
/// Null if the driver lacks it.
[[nodiscard]] void* driver_function(const char* name) noexcept;

/// A function of the driver's. Make it a static variable. Such a variable needs no guard, which could deadlock with the
/// loader's lock.
template <class... Parameters>
class OwnCall {
public:
  explicit constexpr OwnCall(const char* name) noexcept : name_(name) {}

  CUresult operator()(Parameters... arguments) const {
    if (function_ == nullptr) function_ = reinterpret_cast<CUresult (*)(Parameters...)>(driver_function(name_));
    return function_ != nullptr ? function_.load()(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
  }

private:
  const char* name_;
  mutable std::atomic<CUresult (*)(Parameters...)> function_ = nullptr;
};

/// 0 without a current context.
[[nodiscard]] std::uintptr_t current_context() noexcept;
/// These are about the current context's GPU, or else the first. An architecture is a number such as 90.
[[nodiscard]] CUdevice current_device() noexcept;
[[nodiscard]] int current_architecture() noexcept;

}  // namespace cukload::attach
