// Initialisation, error names, devices and contexts.

#include "stand_in/state.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace cukload::stand_in {
namespace {

/// A fixed array, so that switching contexts allocates nothing.
struct ContextStack {
  std::array<CUcontext, 16> contexts{};
  std::size_t depth = 0;

  CUresult push(CUcontext context) {
    if (context == nullptr || depth == contexts.size()) return CUDA_ERROR_INVALID_VALUE;
    contexts[depth++] = context;
    return CUDA_SUCCESS;
  }

  CUresult pop(CUcontext* popped) {
    if (depth == 0) return CUDA_ERROR_INVALID_CONTEXT;
    --depth;
    if (popped != nullptr) *popped = contexts[depth];
    return CUDA_SUCCESS;
  }
};

thread_local ContextStack stack;

struct ErrorText {
  CUresult result;
  const char* name;
  const char* meaning;
};

constexpr auto error_texts = std::to_array<ErrorText>({
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    {CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "out of memory"},
    {CUDA_ERROR_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED", "not initialised"},
    {CUDA_ERROR_DEINITIALIZED, "CUDA_ERROR_DEINITIALIZED", "the driver has shut down"},
    {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "no device"},
    {CUDA_ERROR_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "no such device"},
    {CUDA_ERROR_INVALID_IMAGE, "CUDA_ERROR_INVALID_IMAGE", "invalid image"},
    {CUDA_ERROR_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT", "invalid context"},
    {CUDA_ERROR_NO_BINARY_FOR_GPU, "CUDA_ERROR_NO_BINARY_FOR_GPU", "no code for this device"},
    {CUDA_ERROR_INVALID_PTX, "CUDA_ERROR_INVALID_PTX", "the PTX doesn't assemble"},
    {CUDA_ERROR_UNSUPPORTED_PTX_VERSION, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is too new"},
    {CUDA_ERROR_INVALID_HANDLE, "CUDA_ERROR_INVALID_HANDLE", "invalid handle"},
    {CUDA_ERROR_NOT_FOUND, "CUDA_ERROR_NOT_FOUND", "no such symbol"},
    {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS", "illegal memory access"},
    {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "too many resources"},
    {CUDA_ERROR_CONTEXT_IS_DESTROYED, "CUDA_ERROR_CONTEXT_IS_DESTROYED", "the context is destroyed"},
    {CUDA_ERROR_ASSERT, "CUDA_ERROR_ASSERT", "an assertion failed"},
    {CUDA_ERROR_MISALIGNED_ADDRESS, "CUDA_ERROR_MISALIGNED_ADDRESS", "misaligned address"},
    {CUDA_ERROR_LAUNCH_FAILED, "CUDA_ERROR_LAUNCH_FAILED", "launch failure"},
    {CUDA_ERROR_SYSTEM_DRIVER_MISMATCH, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "the driver's parts don't match"},
    {CUDA_ERROR_NOT_READY, "CUDA_ERROR_NOT_READY", "not ready"},
    {CUDA_ERROR_NOT_SUPPORTED, "CUDA_ERROR_NOT_SUPPORTED", "not supported"},
    {CUDA_ERROR_ILLEGAL_STATE, "CUDA_ERROR_ILLEGAL_STATE", "not in this state"},
    {CUDA_ERROR_UNSUPPORTED_LIMIT, "CUDA_ERROR_UNSUPPORTED_LIMIT", "no such limit"},
    {CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED", "already pinned"},
    {CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, "CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED", "not pinned"},
    {CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE", "too many blocks"},
    {CUDA_ERROR_INVALID_CLUSTER_SIZE, "CUDA_ERROR_INVALID_CLUSTER_SIZE", "invalid cluster"},
    {CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED", "not while capturing"},
    {CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED", "the capture is spoilt"},
    {CUDA_ERROR_STREAM_CAPTURE_MERGE, "CUDA_ERROR_STREAM_CAPTURE_MERGE", "two captures would merge"},
    {CUDA_ERROR_STREAM_CAPTURE_UNMATCHED, "CUDA_ERROR_STREAM_CAPTURE_UNMATCHED", "begun on another stream"},
    {CUDA_ERROR_STREAM_CAPTURE_UNJOINED, "CUDA_ERROR_STREAM_CAPTURE_UNJOINED", "unjoined work"},
    {CUDA_ERROR_STREAM_CAPTURE_ISOLATION, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION", "depends on uncaptured work"},
    {CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT", "depends on a capture"},
    {CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD", "begun by another thread"},
    {CUDA_ERROR_CAPTURED_EVENT, "CUDA_ERROR_CAPTURED_EVENT", "the event was captured"},
    {CUDA_ERROR_UNKNOWN, "CUDA_ERROR_UNKNOWN", "unknown error"},
});

CUresult describe(std::string_view name, CUresult result, const char* ErrorText::* field, const char** text) {
  if (const CUresult failure = quiet_call(name); failure != CUDA_SUCCESS) return failure;
  const auto* found = std::ranges::find(error_texts, result, &ErrorText::result);
  *text = found == error_texts.end() ? nullptr : found->*field;
  return *text == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

std::optional<int> attribute_of(const Gpu& gpu, CUdevice_attribute attribute) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return gpu.arch / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return gpu.arch % 10;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return limit::multiprocessors;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
      return gpu.is_prohibited ? CU_COMPUTEMODE_PROHIBITED : CU_COMPUTEMODE_DEFAULT;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE: return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return limit::threads_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR: return limit::threads_per_sm;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR: return limit::blocks_per_sm;
    case CU_DEVICE_ATTRIBUTE_CLOCK_RATE: return 1'980'000;
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE: return 2'619'000;
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH: return 5120;
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X: return limit::block[0];
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y: return limit::block[1];
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return limit::block[2];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: return limit::grid[0];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y: return limit::grid[1];
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z: return limit::grid[2];
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK:
    case CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR: return limit::registers;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK: return limit::default_shared;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return limit::shared_per_block;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR: return limit::shared_per_sm;
    case CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK: return limit::reserved_shared;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: return 50 << 20;
    case CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID: return 0xfffe;
    case CU_DEVICE_ATTRIBUTE_PCI_BUS_ID: return gpu.primary.ordinal;
    case CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID: return 0;
    case CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED:
    case CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING: return 1;
    case CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH:
    case CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED: return gpu.arch >= 90 ? 1 : 0;
    default: return std::nullopt;
  }
}

CUresult call_on_gpu(std::string_view name, CUdevice device, const std::function<CUresult(State&, Gpu&)>& body) {
  return call(name, [&](State& driver) {
    const auto index = static_cast<std::size_t>(device);
    return index < driver.gpus.size() ? body(driver, driver.gpus[index]) : CUDA_ERROR_INVALID_DEVICE;
  });
}

template <class Body>
CUresult call_on_stack(const char* name, const Body& body) {
  if (!recording.load(std::memory_order_relaxed)) return body();
  return call(name, [&](State&) { return body(); });
}

std::size_t* limit_of(CUctx_st& context, CUlimit which) {
  switch (which) {
    case CU_LIMIT_STACK_SIZE: return &context.stack_limit;
    case CU_LIMIT_PRINTF_FIFO_SIZE: return &context.printf_limit;
    case CU_LIMIT_MALLOC_HEAP_SIZE: return &context.heap_limit;
    default: return nullptr;
  }
}

}  // namespace

CUcontext current_context() noexcept { return stack.depth == 0 ? nullptr : stack.contexts[stack.depth - 1]; }
std::vector<CUctx_st*> context_stack() { return {stack.contexts.data(), stack.contexts.data() + stack.depth}; }

}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuInit(unsigned /*flags*/) {
  return call("cuInit", [](State& driver) {
    driver.initialised = !driver.gpus.empty();
    return driver.initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
  });
}

CUresult cuDriverGetVersion(int* version) {
  return call("cuDriverGetVersion", [&](State& driver) { return give(version, driver.version); });
}

CUresult cuGetErrorName(CUresult result, const char** text) {
  return describe("cuGetErrorName", result, &ErrorText::name, text);
}
CUresult cuGetErrorString(CUresult result, const char** text) {
  return describe("cuGetErrorString", result, &ErrorText::meaning, text);
}

CUresult cuDeviceGetCount(int* count) {
  return call("cuDeviceGetCount", [&](State& driver) { return give(count, static_cast<int>(driver.gpus.size())); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return call_on_gpu("cuDeviceGet", ordinal, [&](State&, Gpu&) { return give(device, ordinal); });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return call_on_gpu("cuDeviceGetName", device, [&](State&, Gpu&) {
    std::snprintf(name, static_cast<std::size_t>(size), "Stand-in GPU %d", device);
    return CUDA_SUCCESS;
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return call_on_gpu("cuDeviceGetAttribute", device, [&](State& driver, Gpu& gpu) {
    const auto known = attribute_of(gpu, attribute);
    return known ? give(value, *known) : driver.misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in lacks this attribute");
  });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return call_on_gpu("cuDeviceTotalMem", device,
                     [&](State& driver, Gpu&) { return give(bytes, driver.device_memory); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return call_on_gpu("cuDevicePrimaryCtxRetain", device, [&](State&, Gpu& gpu) {
    if (gpu.is_prohibited) return CUDA_ERROR_UNKNOWN;
    ++gpu.primary.owners;
    return give(context, &gpu.primary);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return call_on_gpu("cuDevicePrimaryCtxRelease", device, [](State& driver, Gpu& gpu) {
    if (gpu.primary.owners == 0) return driver.misuse(CUDA_ERROR_INVALID_CONTEXT, "it isn't retained");
    driver.release(gpu.primary);
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return call_on_stack("cuCtxGetCurrent", [&] { return give(context, current_context()); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return call_on_stack("cuCtxSetCurrent", [&] {
    stack.pop(nullptr);
    return context == nullptr ? CUDA_SUCCESS : stack.push(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return call_on_stack("cuCtxPushCurrent", [&] { return stack.push(context); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return call_on_stack("cuCtxPopCurrent", [&] { return stack.pop(context); });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return call_in_context("cuCtxGetDevice", [&](State&, CUctx_st& context) { return give(device, context.ordinal); });
}

CUresult cuCtxGetLimit(std::size_t* value, CUlimit which) {
  return call_in_context("cuCtxGetLimit", [&](State&, CUctx_st& context) {
    const std::size_t* known = limit_of(context, which);
    return known != nullptr ? give(value, *known) : CUDA_ERROR_UNSUPPORTED_LIMIT;
  });
}

CUresult cuCtxSetLimit(CUlimit which, std::size_t value) {
  return unsafe_call("cuCtxSetLimit", [&](State& driver, CUctx_st& context) {
    std::size_t* known = limit_of(context, which);
    if (known == nullptr) return CUDA_ERROR_UNSUPPORTED_LIMIT;
    if (which == CU_LIMIT_PRINTF_FIFO_SIZE && context.has_printed) return CUDA_ERROR_INVALID_VALUE;
    if (which == CU_LIMIT_MALLOC_HEAP_SIZE && context.has_heap) return CUDA_ERROR_INVALID_VALUE;
    if (which == CU_LIMIT_STACK_SIZE && value > limit::stack) return CUDA_ERROR_INVALID_VALUE;
    const std::size_t before = std::exchange(*known, value);
    if (driver.used_bytes(context.ordinal) <= driver.device_memory) return CUDA_SUCCESS;
    *known = before;
    return CUDA_ERROR_OUT_OF_MEMORY;
  });
}
