#pragma once

// The library's own calls to the program's driver, which no hook sees.

#include <cuda.h>

#include <cstdint>

namespace cukload::attach {

/// `library` is the loader's handle.
void note_driver(void* library) noexcept;
/// Null if the driver lacks it.
[[nodiscard]] void* driver_function(const char* name) noexcept;

/// A function of the driver's. Make it a static variable, once the driver is loaded.
template <class... Parameters>
class OwnCall {
public:
  explicit OwnCall(const char* name) noexcept
      : function_(reinterpret_cast<CUresult (*)(Parameters...)>(driver_function(name))) {}

  CUresult operator()(Parameters... arguments) const {
    return function_ != nullptr ? function_(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
  }

private:
  CUresult (*function_)(Parameters...);
};

/// 0 without a current context.
[[nodiscard]] std::uintptr_t current_context() noexcept;
/// These are about the current context's GPU, or else the first. An architecture is a number such as 90.
[[nodiscard]] CUdevice current_device() noexcept;
[[nodiscard]] int current_architecture() noexcept;

}  // namespace cukload::attach
