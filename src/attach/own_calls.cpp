#include "attach/own_calls.hpp"

#include "attach/hook.hpp"

#include <dlfcn.h>

#include <atomic>

namespace cukload::attach {
namespace {

constinit std::atomic<const char*> driver_path = nullptr;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void note_driver(const char* path) noexcept { driver_path = path; }

void* driver_function(const char* name) noexcept {
  // A library that the program merely links can't be searched until it has been opened.
  void* const driver = ::dlmopen(LM_ID_BASE, driver_path, RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  return std::bit_cast<void*>(unwrapped(std::bit_cast<MachineWord>(::dlsym(driver, name))));
}

std::uintptr_t current_context() noexcept {
  static const OwnCall<std::uintptr_t*> get_current("cuCtxGetCurrent");
  std::uintptr_t context = 0;
  get_current(&context);
  return context;
}

CUdevice current_device() noexcept {
  static const OwnCall<CUdevice*> get_device("cuCtxGetDevice");
  CUdevice device = 0;
  return current_context() != 0 && get_device(&device) == CUDA_SUCCESS ? device : 0;
}

int current_architecture() noexcept {
  static const OwnCall<int*, CUdevice_attribute, CUdevice> get_attribute("cuDeviceGetAttribute");
  int major = 0;
  int minor = 0;
  get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, current_device());
  get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, current_device());
  return 10 * major + minor;
}

}  // namespace cukload::attach
