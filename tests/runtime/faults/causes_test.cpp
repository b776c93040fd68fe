// Failures that have a cause worth naming, and a driver as old as is supported.

#include "runtime/faults/scenarios.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

#include <cuda.h>
#include <elf.h>

namespace cukload::test {
namespace {

TEST_CASE("what the machine lacks or forbids is unavailable") {
  reset_stand_in();
  for (const CUresult result : {CUDA_ERROR_DEVICE_UNAVAILABLE, CUDA_ERROR_DEVICE_NOT_LICENSED,
                                CUDA_ERROR_SYSTEM_NOT_READY, CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE,
                                CUDA_ERROR_MPS_CONNECTION_FAILED, CUDA_ERROR_MPS_MAX_CLIENTS_REACHED}) {
    stand_in::fail_next("cuDevicePrimaryCtxRetain", result);
    check_error(ErrorCode::unavailable, {"context on device 0"}, [] { (void)Device(); });
  }
  stand_in::prohibit(1);
  check_error(ErrorCode::unavailable, {"device 1", "compute mode", "nvidia-smi"}, [] { (void)Device(1); });

  const Device gpu;
  stand_in::fail_next("cuModuleLoadDataEx", CUDA_ERROR_JIT_COMPILATION_DISABLED);
  check_error(ErrorCode::unavailable, {"faults.cu"}, [&] { (void)gpu.load(scenario_kernels()); });
  stand_in::fail_next("cuMemAllocAsync", CUDA_ERROR_NOT_SUPPORTED);
  check_error(ErrorCode::unavailable, {"memory pools", "Device::allocate"},
              [&] { (void)Stream(gpu).allocate<int>(1); });
}

TEST_CASE("an error that the driver can't name is given by its number") {
  const Device gpu;
  for (const char* lookup : {"cuGetErrorName", "cuGetErrorString"}) {
    reset_stand_in();
    stand_in::fail_next("cuMemAlloc", CUDA_ERROR_UNKNOWN);
    stand_in::fail_next(lookup, CUDA_ERROR_INVALID_VALUE);
    check_error(ErrorCode::driver, {"allocate 4 bytes", "CUDA error 999"}, [&] { (void)gpu.allocate<int>(1); });
  }
}

TEST_CASE("a buffer of the default stream that is dropped during the application's capture is freed later") {
  reset_stand_in();
  const Device gpu;
  const CurrentContext current(gpu);
  const Stream captured(gpu, {.follows_default_stream = true});
  const Stream by_default = Stream::borrow(gpu);
  auto buffer = by_default.allocate<int>(1);
  REQUIRE_EQ(cuStreamBeginCapture(captured.native(), CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  buffer = {};
  CHECK_EQ(cuStreamEndCapture(captured.native(), nullptr), CUDA_SUCCESS);
  gpu.synchronize();
  CHECK_EQ(stand_in::live().allocations, 0);
}

TEST_CASE("the command's status and JSON tell a fault, a full GPU and a missing feature apart") {
  for (const Words& words : command_scenarios()) {
    run_on_stand_in(words, {"FAULT=700"}).expect(1, {"faulted", "CUDA_ERROR_ILLEGAL_ADDRESS"});
    run_on_stand_in(words, {"FAIL=cuDevicePrimaryCtxRetain:802"}).expect(3, {"context on device 0"});
    const CommandOutcome full = run_on_stand_in(joined(words, {"--json"}), {"FAIL=cuMemAlloc:2"});
    CHECK_EQ(full.json(1)["error"]["code"].dump(), "\"out_of_memory\"");
  }
}

CommandOutcome on_oldest_driver(const std::string& verb, std::string_view file, const Words& rest = {}) {
  return run_on_stand_in(joined({verb, project_file(file)}, rest), {"VERSION=12040"});
}

TEST_CASE("a driver for CUDA 12.4 runs PTX that it knows, and names the version that anything else needs") {
  on_oldest_driver("run", "ptx/vadd.ptx", {"--warm-up"}).expect(0, {"vadd"});
  on_oldest_driver("bench", "ptx/vadd.ptx", {"--timer", "events", "--max-seconds", "0.001"}).expect(0, {"vadd"});
  on_oldest_driver("run", "ptx/vadd.ptx", {"--carveout", "50"}).expect(3, {"carve-out", "CUDA 12.5"});
  on_oldest_driver("run", "tests/cases/future.ptx").expect(1, {"CUDA 12.4", "8.4", "update the driver"});

  const CommandOutcome from_source = on_oldest_driver("run", "kernels/vadd.cu");
  if (std::to_integer<int>(scenario_kernels().data()[EI_ABIVERSION]) < 8) {
    from_source.expect(0, {"vadd"});
  } else {
    from_source.expect(1, {"CUDA 12.4", "CUDA 13", "update the driver", "CUDA_HOME"});
  }
}

}  // namespace
}  // namespace cukload::test
