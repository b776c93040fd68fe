// Device memory, which is host memory here.

#include "stand_in/state.hpp"

#include <sys/mman.h>

#include <cstring>

namespace cukload::stand_in {
namespace {

char* on_host(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

std::size_t free_bytes(const State& driver, int ordinal) {
  std::size_t bytes = limit::memory;
  for (const auto& [address, allocation] : driver.allocations) {
    if (allocation.context->ordinal == ordinal) bytes -= allocation.size;
  }
  return bytes;
}

CUresult copy(std::string_view name, CUdeviceptr address, std::size_t size, const std::function<void(char*)>& move) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    if (size == 0) return CUDA_SUCCESS;
    char* bytes = driver.bytes_at(address, size, context);
    if (bytes == nullptr) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "outside this context's allocations");
    driver.note_if_busy(context);
    move(bytes);
    return CUDA_SUCCESS;
  });
}

}  // namespace

CUdeviceptr State::allocate(const Allocation& allocation) {
  // Pages that nobody touches cost nothing, so a test may fill a whole GPU.
  void* bytes =
      ::mmap(nullptr, allocation.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return 0;
  return allocations.emplace(reinterpret_cast<CUdeviceptr>(bytes), allocation).first->first;
}

void State::free(CUdeviceptr address) {
  if (const auto node = allocations.extract(address)) ::munmap(on_host(address), node.mapped().size);
}

char* State::bytes_at(CUdeviceptr address, std::size_t size, const CUctx_st& context) const {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  const auto& [start, allocation] = *std::prev(after);
  const bool inside = size <= allocation.size && address - start <= allocation.size - size;
  return inside && allocation.context == &context ? on_host(address) : nullptr;
}

}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t size) {
  return call_in_context("cuMemAlloc", [&](State& driver, CUctx_st& context) {
    if (size == 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no bytes");
    if (size > free_bytes(driver, context.ordinal)) return CUDA_ERROR_OUT_OF_MEMORY;
    *address = driver.allocate({.size = size, .context = &context});
    return *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return call_in_context("cuMemFree", [&](State& driver, CUctx_st& context) {
    if (address == 0) return CUDA_SUCCESS;
    const auto found = driver.allocations.find(address);
    if (found == driver.allocations.end() || found->second.is_global || found->second.context != &context) {
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live allocation of this context");
    }
    driver.note_if_busy(context);
    driver.free(address);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return call_in_context("cuMemGetInfo", [&](State& driver, CUctx_st& context) {
    *free = free_bytes(driver, context.ordinal);
    *total = limit::memory;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t size) {
  return copy("cuMemcpyHtoD", to, size, [&](char* device) { std::memcpy(device, from, size); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t size) {
  return copy("cuMemcpyDtoH", from, size, [&](const char* device) { std::memcpy(to, device, size); });
}
