// Device memory, which is host memory here, and pinned memory.

#include "stand_in/state.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace cukload::stand_in {
namespace {

std::size_t free_bytes(const State& driver, int ordinal) {
  return driver.device_memory - std::min(driver.device_memory, driver.used_bytes(ordinal));
}

/// Pages that nobody touches cost nothing, so a test may fill a whole GPU. Gives 0 if it fails.
CUdeviceptr map_pages(std::size_t size) {
  void* bytes = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return 0;
  // `bench` copies hundreds of megabytes, which would otherwise go mostly on page faults.
  if (size >= std::size_t{16} << 20U) ::madvise(bytes, size, MADV_HUGEPAGE);
  return reinterpret_cast<CUdeviceptr>(bytes);
}

template <class Ranges>
auto range_at(const Ranges& ranges, CUdeviceptr address) {
  const auto after = ranges.upper_bound(address);
  if (after == ranges.begin()) return ranges.end();
  const auto found = std::prev(after);
  return address - found->first < found->second.size ? found : ranges.end();
}

CUresult allocate(State& driver, const Allocation& allocation, CUdeviceptr* address) {
  if (allocation.size > free_bytes(driver, allocation.context->ordinal)) run_what_can(driver, allocation.context);
  if (allocation.size > free_bytes(driver, allocation.context->ordinal)) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = driver.allocate(allocation);
  return *address == 0 ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

Allocation* to_be_freed(State& driver, CUdeviceptr address, const CUctx_st& context) {
  const auto found = driver.allocations.find(address);
  if (found == driver.allocations.end()) return nullptr;
  Allocation& allocation = found->second;
  return allocation.is_global || allocation.is_leaving || allocation.context != &context ? nullptr : &allocation;
}

CUresult unpin(std::string_view name, void* memory, bool is_registered) {
  return unsafe_call(name, [&](State& driver, CUctx_st& context) {
    const auto found = driver.pinned.find(reinterpret_cast<CUdeviceptr>(memory));
    if (found == driver.pinned.end() || found->second.is_registered != is_registered) {
      return driver.misuse(is_registered ? CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED : CUDA_ERROR_INVALID_VALUE,
                           "not pinned in that way");
    }
    if (is_registered) {
      driver.require_unused({.start = found->first, .size = found->second.size});
    } else if (const CUresult fault = wait_for_context(driver, context); fault != CUDA_SUCCESS) {
      return fault;
    }
    if (!is_registered) ::munmap(memory, found->second.size);
    driver.pinned.erase(found);
    return CUDA_SUCCESS;
  });
}

/// What an address lies in. All of it is zero for pageable memory.
struct Pointee {
  unsigned type = 0;
  CUcontext context = nullptr;
  Range range{};
};

Pointee pointee_at(const State& driver, CUdeviceptr address) {
  if (const auto found = range_at(driver.allocations, address); found != driver.allocations.end()) {
    return {CU_MEMORYTYPE_DEVICE, found->second.context, {found->first, found->second.size}};
  }
  if (const auto found = driver.pinned_at(address); found != driver.pinned.end()) {
    return {CU_MEMORYTYPE_HOST, found->second.context, {found->first, found->second.size}};
  }
  return {};
}

CUresult describe(const Pointee& pointee, CUdeviceptr address, CUpointer_attribute attribute, void* out) {
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(static_cast<unsigned*>(out), pointee.type);
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(static_cast<CUcontext*>(out), pointee.context);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(static_cast<bool*>(out), false);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return give(static_cast<CUdeviceptr*>(out), pointee.range.start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return give(static_cast<std::size_t*>(out), pointee.range.size);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return give(static_cast<CUdeviceptr*>(out), pointee.type != 0 ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(static_cast<void**>(out), pointee.type == CU_MEMORYTYPE_DEVICE ? nullptr : on_host(address));
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(static_cast<int*>(out), pointee.context != nullptr ? pointee.context->ordinal : CU_DEVICE_INVALID);
    default: return state().misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in lacks this attribute");
  }
}

}  // namespace

std::size_t State::used_bytes(int ordinal) const {
  std::size_t bytes = 0;
  for (const auto& [address, allocation] : allocations) {
    if (allocation.context->ordinal == ordinal) bytes += allocation.size;
  }
  const auto add_reserved = [&](const CUctx_st& context) {
    if (context.ordinal != ordinal) return;
    bytes += (std::max(context.stack_limit, limit::first_stack) - limit::first_stack) * limit::multiprocessors *
             limit::threads_per_sm;
    bytes += (context.has_printed ? context.printf_limit : 0) + (context.has_heap ? context.heap_limit : 0);
  };
  for (const Gpu& gpu : gpus) add_reserved(gpu.primary);
  for (const CUctx_st& context : created_contexts) add_reserved(context);
  return bytes;
}

std::map<CUdeviceptr, PinnedRange>::const_iterator State::pinned_at(CUdeviceptr address) const {
  return range_at(pinned, address);
}

CUdeviceptr State::allocate(const Allocation& allocation) {
  const CUdeviceptr address = map_pages(allocation.size);
  if (address != 0) allocations.emplace(address, allocation);
  return address;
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
  return unsafe_call("cuMemAlloc", [&](State& driver, CUctx_st& context) {
    if (size == 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no bytes");
    return allocate(driver, {.size = size, .context = &context}, address);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return unsafe_call("cuMemFree", [&](State& driver, CUctx_st& context) {
    if (address == 0) return CUDA_SUCCESS;
    const Allocation* allocation = to_be_freed(driver, address, context);
    if (allocation == nullptr) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live allocation of this context");
    if (allocation->is_of_pool) {
      driver.require_unused({.start = address, .size = allocation->size});
    } else if (const CUresult fault = wait_for_context(driver, context); fault != CUDA_SUCCESS) {
      return fault;
    }
    driver.free(address);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, std::size_t size, CUstream stream) {
  return call_on_stream("cuMemAllocAsync", stream, [&](State& driver, Queue& queue) {
    if (size == 0) return give(address, 0);
    const CUresult result = queue.capture ? submit(driver, queue, {}) : refuse_unsafe_call(driver);
    if (result != CUDA_SUCCESS) return result;
    return allocate(
        driver, {.size = size, .context = queue.context, .is_of_pool = true, .is_of_graph = queue.capture != nullptr},
        address);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  return call_on_stream("cuMemFreeAsync", stream, [&](State& driver, Queue& queue) {
    if (address == 0) return CUDA_SUCCESS;
    Allocation* allocation = to_be_freed(driver, address, *queue.context);
    if (allocation == nullptr) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a live allocation of this context");
    if (queue.capture && !allocation->is_of_graph)
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a capture can free only what a graph allocated");
    if (allocation->is_of_graph) return submit(driver, queue, {});
    if (const CUresult refusal = refuse_unsafe_call(driver); refusal != CUDA_SUCCESS) return refusal;
    allocation->is_leaving = true;
    return submit(driver, queue, {.run = [&driver, address] { driver.free(address); }});
  });
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  return call_in_context("cuMemGetInfo", [&](State& driver, CUctx_st& context) {
    give(free, free_bytes(driver, context.ordinal));
    return give(total, driver.device_memory);
  });
}

CUresult cuMemHostAlloc(void** memory, std::size_t size, unsigned /*flags*/) {
  return unsafe_call("cuMemHostAlloc", [&](State& driver, CUctx_st& context) {
    if (size == 0) return give(memory, nullptr);
    std::size_t taken = 0;
    for (const auto& [start, range] : driver.pinned) taken += range.is_registered ? 0 : range.size;
    const bool fits = taken <= driver.pinnable_memory && size <= driver.pinnable_memory - taken;
    const CUdeviceptr address = fits ? map_pages(size) : 0;
    if (address == 0) return CUDA_ERROR_OUT_OF_MEMORY;
    driver.pinned[address] = {.size = size, .context = &context};
    return give(memory, on_host(address));
  });
}

CUresult cuMemHostRegister(void* memory, std::size_t size, unsigned /*flags*/) {
  return unsafe_call("cuMemHostRegister", [&](State& driver, CUctx_st& context) {
    const Range wanted{.start = reinterpret_cast<CUdeviceptr>(memory), .size = size};
    if (memory == nullptr || size == 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no bytes");
    for (const auto& [start, range] : driver.pinned) {
      if (!wanted.overlaps({.start = start, .size = range.size})) continue;
      return range.is_registered ? CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED : CUDA_ERROR_INVALID_VALUE;
    }
    driver.pinned[wanted.start] = {.size = size, .context = &context, .is_registered = true};
    return CUDA_SUCCESS;
  });
}

CUresult cuMemFreeHost(void* memory) { return unpin("cuMemFreeHost", memory, false); }
CUresult cuMemHostUnregister(void* memory) { return unpin("cuMemHostUnregister", memory, true); }

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return call("cuPointerGetAttributes", [&](State& driver) {
    const Pointee pointee = pointee_at(driver, address);
    CUresult result = CUDA_SUCCESS;
    for (unsigned i = 0; i < count && result == CUDA_SUCCESS; ++i)
      result = describe(pointee, address, attributes[i], values[i]);
    return result;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, std::size_t size, std::size_t /*alignment*/, CUdeviceptr wish,
                             unsigned long long /*flags*/) {
  return call("cuMemAddressReserve", [&](State& /*driver*/) {
    const void* const given =
        ::mmap(on_host(wish), size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return given == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : give(address, reinterpret_cast<CUdeviceptr>(given));
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, std::size_t size) {
  return ::munmap(on_host(address), size) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAllocationGranularity(std::size_t* granularity, const CUmemAllocationProp* /*properties*/,
                                       CUmemAllocationGranularity_flags /*option*/) {
  return give(granularity, std::size_t{2} << 20U);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, std::size_t size, const CUmemAllocationProp* /*properties*/,
                     unsigned long long /*flags*/) {
  return call("cuMemCreate", [&](State& /*driver*/) { return give(handle, size); });
}

CUresult cuMemMap(CUdeviceptr /*address*/, std::size_t size, std::size_t /*offset*/,
                  CUmemGenericAllocationHandle handle, unsigned long long /*flags*/) {
  return handle == size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemSetAccess(CUdeviceptr address, std::size_t size, const CUmemAccessDesc* /*access*/,
                        std::size_t /*count*/) {
  return call_in_context("cuMemSetAccess", [&](State& driver, CUctx_st& context) {
    driver.allocations.emplace(address, Allocation{.size = size, .context = &context});
    return CUDA_SUCCESS;
  });
}
