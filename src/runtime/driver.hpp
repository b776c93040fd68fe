#pragma once

#include <cukload/costs.hpp>

#include <cuda.h>

#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>

// CUDA 13 gives this name to a second version, which older drivers lack, and no longer declares the first.
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-identifier-naming, readability-redundant-declaration)
extern "C" CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd);

namespace cukload::detail {

// Each name is the versioned symbol itself, so that a newer cuda.h can't change which version is meant.
#define CUKLOAD_DRIVER_FUNCTIONS(X)              \
  X(cuLaunchKernel)                              \
  X(cuLaunchKernelEx)                            \
  X(cuCtxGetCurrent)                             \
  X(cuCtxPushCurrent_v2)                         \
  X(cuCtxPopCurrent_v2)                          \
  X(cuInit)                                      \
  X(cuDriverGetVersion)                          \
  X(cuGetErrorName)                              \
  X(cuGetErrorString)                            \
  X(cuDeviceGetCount)                            \
  X(cuDeviceGet)                                 \
  X(cuDeviceGetName)                             \
  X(cuDeviceGetAttribute)                        \
  X(cuDeviceTotalMem_v2)                         \
  X(cuDevicePrimaryCtxRetain)                    \
  X(cuDevicePrimaryCtxRelease_v2)                \
  X(cuCtxGetDevice)                              \
  X(cuCtxSynchronize)                            \
  X(cuStreamSynchronize)                         \
  X(cuModuleLoadData)                            \
  X(cuModuleLoadDataEx)                          \
  X(cuModuleUnload)                              \
  X(cuModuleGetFunction)                         \
  X(cuModuleGetGlobal_v2)                        \
  X(cuFuncGetAttribute)                          \
  X(cuFuncSetAttribute)                          \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
  X(cuMemAlloc_v2)                               \
  X(cuMemFree_v2)                                \
  X(cuMemGetInfo_v2)                             \
  X(cuMemcpyHtoD_v2)                             \
  X(cuMemcpyDtoH_v2)                             \
  X(cuCtxGetLimit)                               \
  X(cuCtxSetLimit)                               \
  X(cuModuleGetLoadingMode)                      \
  X(cuOccupancyMaxActiveClusters)                \
  X(cuThreadExchangeStreamCaptureMode)           \
  X(cuStreamCreateWithPriority)                  \
  X(cuStreamDestroy_v2)                          \
  X(cuStreamQuery)                               \
  X(cuStreamWaitEvent)                           \
  X(cuStreamGetCtx)                              \
  X(cuStreamIsCapturing)                         \
  X(cuStreamBeginCapture_v2)                     \
  X(cuStreamEndCapture)                          \
  X(cuStreamGetCaptureInfo_v3)                   \
  X(cuEventCreate)                               \
  X(cuEventDestroy_v2)                           \
  X(cuEventRecord)                               \
  X(cuEventQuery)                                \
  X(cuEventSynchronize)                          \
  X(cuEventElapsedTime)                          \
  X(cuGraphCreate)                               \
  X(cuGraphAddKernelNode_v2)                     \
  X(cuGraphDestroy)                              \
  X(cuGraphInstantiateWithFlags)                 \
  X(cuGraphUpload)                               \
  X(cuGraphLaunch)                               \
  X(cuGraphExecDestroy)                          \
  X(cuGraphExecKernelNodeSetParams_v2)           \
  X(cuGraphKernelNodeSetParams_v2)               \
  X(cuGraphNodeSetEnabled)                       \
  X(cuGraphGetNodes)                             \
  X(cuGraphGetEdges_v2)                          \
  X(cuGraphNodeGetType)                          \
  X(cuGraphKernelNodeGetParams_v2)               \
  X(cuGraphMemcpyNodeGetParams)                  \
  X(cuGraphMemsetNodeGetParams)                  \
  X(cuFuncGetName)                               \
  X(cuMemAllocAsync)                             \
  X(cuMemFreeAsync)                              \
  X(cuMemHostAlloc)                              \
  X(cuMemFreeHost)                               \
  X(cuMemHostRegister_v2)                        \
  X(cuMemHostUnregister)                         \
  X(cuPointerGetAttributes)                      \
  X(cuMemcpyHtoDAsync_v2)                        \
  X(cuMemcpyDtoHAsync_v2)                        \
  X(cuMemcpyDtoDAsync_v2)                        \
  X(cuMemsetD8Async)                             \
  X(cuMemsetD16Async)                            \
  X(cuMemsetD32Async)                            \
  X(cuArray3DCreate_v2)                          \
  X(cuArrayDestroy)                              \
  X(cuMemcpy3D_v2)                               \
  X(cuTexObjectCreate)                           \
  X(cuTexObjectDestroy)                          \
  X(cuTensorMapEncodeTiled)

/// CUmemcpyAttributes, which headers before CUDA 12.8 lack.
struct CopyAttributes {
  static constexpr int source_read_during_call = 2;

  int source_access_order = 0;
  CUmemLocation source_hint{};
  CUmemLocation destination_hint{};
  unsigned flags = 0;
};

/// The raw table of libcuda's functions.
struct Driver {
#define CUKLOAD_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  CUKLOAD_DRIVER_FUNCTIONS(CUKLOAD_DECLARE)  // NOLINT(readability-identifier-naming): NVIDIA's names.
#undef CUKLOAD_DECLARE

  /// cuLogsDumpToMemory, which is null before CUDA 12.9.
  CUresult (*dump_logs)(unsigned* iterator, char* buffer, std::size_t* size, unsigned flags) = nullptr;
  /// cuCtxGetDevResource, which is null before CUDA 12.4.
  decltype(&::cuCtxGetDevResource) context_resource = nullptr;
  /// The first version of cuMemcpyBatchAsync, which is null before CUDA 12.8. It takes `CopyAttributes`.
  CUresult (*copy_batch)(CUdeviceptr* to, CUdeviceptr* from, std::size_t* sizes, std::size_t count,
                         const void* attributes, std::size_t* attribute_starts, std::size_t attribute_count,
                         std::size_t* failed, CUstream stream) = nullptr;

  int version = 0;
  Cost init_cost{};

  /// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  [[nodiscard]] std::string describe(CUresult result) const;
  /// The line of the driver's log that says why it last refused a call; empty if the driver gave no reason or keeps no
  /// log.
  [[nodiscard]] std::string last_log_line() const;

  /// Throws "can't <action>: <cause>" as a `DriverError`, with `advice` after it if there is any.
  [[noreturn]] void fail(CUresult result, std::string_view action, std::string_view advice = {}) const;

  void check(CUresult result, std::string_view action) const {
    if (result != CUDA_SUCCESS) fail(result, action);
  }
};

/// Opens and initialises the driver on first use. Throws `unavailable` if there is no driver or no GPU.
[[nodiscard]] const Driver& driver();

/// Set in a child that was forked after the driver had started.
extern std::atomic<bool> forked_after_start;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

/// A forked child has none of its parent's threads, and their locks stay locked. Check this before taking a lock or
/// joining a thread.
[[nodiscard]] inline bool is_forked_child() noexcept { return forked_after_start.load(std::memory_order_relaxed); }

[[noreturn]] void fail_in_forked_child();

inline void refuse_forked_child() {
  if (is_forked_child()) [[unlikely]]
    fail_in_forked_child();
}

/// Whether a result means that a kernel faulted, after which every call in its context fails.
[[nodiscard]] bool is_fault(CUresult result) noexcept;

}  // namespace cukload::detail
