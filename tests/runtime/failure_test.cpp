#include "runtime/fixture.hpp"
#include "support/text.hpp"

#include <array>
#include <map>
#include <vector>

namespace cukload::test {
namespace {

void whole_job() {
  const Device gpu;
  const Module module = gpu.load(kernels());
  const auto buffer = gpu.upload(std::array{1.0F});
  module.set("status", 3);
  module.kernel("take<float*>").launch(cover(100000, {.shared_bytes = 100000}), buffer);
  CHECK(buffer.download() == std::vector{1.0F});
}

TEST_CASE_FIXTURE(WithStandIn, "any driver call may fail, with a clear error and no leak") {
  whole_job();
  stand_in::clear();
  whole_job();
  std::map<std::string, int> seen;
  int thrown = 0;
  for (const std::string& call : stand_in::record().calls) {
    // If giving something back fails, the stand-in keeps it, whatever the library does.
    if (call == "cuMemFree" || call == "cuModuleUnload") break;
    if (call == "cuCtxPopCurrent" || call == "cuCtxGetCurrent" || call == "cuCtxPushCurrent") continue;
    const int skipped = seen[call]++;
    INFO(call, " fails after ", skipped, " have passed");
    const WithStandIn clean;
    stand_in::fail_next(call, CUDA_ERROR_UNKNOWN, skipped);
    try {
      whole_job();
      CHECK_MESSAGE(call == "cuModuleLoadData", "only the load of a fence's empty module may fail quietly");
    } catch (const DriverError& error) {
      ++thrown;
      CHECK_EQ(error.result(), CUDA_ERROR_UNKNOWN);
      check_contains(error.what(), {"CUDA_ERROR_UNKNOWN"});
    }
    whole_job();
  }
  CHECK_GT(thrown, 12);
}

TEST_CASE_FIXTURE(WithKernels, "a failed launch names the kernel and leaves it usable") {
  const Kernel idle = module.kernel("idle");
  for (const char* call : {"cuCtxPushCurrent", "cuFuncSetAttribute", "cuLaunchKernel"}) {
    CAPTURE(call);
    stand_in::fail_next(call, CUDA_ERROR_INVALID_VALUE);
    check_error(ErrorCode::driver, {"CUDA_ERROR_INVALID_VALUE"},
                [&] { idle.launch({.grid = 1, .block = 1, .shared_bytes = 100000}); });
  }
  stand_in::fail_next("cuLaunchKernel", CUDA_ERROR_OUT_OF_MEMORY);
  check_error(ErrorCode::out_of_memory, {"idle"}, [&] { idle.launch(one_thread); });
  CHECK_FALSE(idle.costs().has(Phase::first_launch));
  idle.launch({.grid = 1, .block = 1, .shared_bytes = 100000});
  CHECK_EQ(stand_in::record().launches.size(), 1);
}

TEST_CASE_FIXTURE(WithKernels, "a failed launch quotes its own reason from the driver's log, and no earlier one") {
  const Kernel idle = module.kernel("idle");
  const auto message_with = [&](const std::string& log) {
    stand_in::set_log(log);
    stand_in::fail_next("cuLaunchKernel", CUDA_ERROR_INVALID_VALUE);
    return check_error(ErrorCode::driver, {"idle"}, [&] { idle.launch(one_thread); });
  };
  const std::string reason = "[10:00:00.000][7][CUDA][E] attrs[0] is out of range\n";
  const std::string code = "[10:00:00.000][7][CUDA][E] Returning 1 (CUDA_ERROR_INVALID_VALUE) from cuLaunchKernel\n";
  CHECK(message_with(code + reason + code).ends_with("(CUDA_ERROR_INVALID_VALUE); attrs[0] is out of range"));
  CHECK(message_with(reason + code + code).ends_with("(CUDA_ERROR_INVALID_VALUE)"));
}

TEST_CASE_FIXTURE(WithStandIn, "a refused module gets the code that suits the driver's result") {
  const Device gpu;
  for (const auto& [result, code] : {std::pair{CUDA_ERROR_INVALID_IMAGE, ErrorCode::bad_image},
                                     {CUDA_ERROR_NO_BINARY_FOR_GPU, ErrorCode::wrong_target},
                                     {CUDA_ERROR_OUT_OF_MEMORY, ErrorCode::out_of_memory}}) {
    stand_in::fail_next("cuModuleLoadDataEx", result);
    check_error(code, {"kernels.cu"}, [&] { (void)gpu.load(kernels()); });
  }
}

TEST_CASE_FIXTURE(WithKernels, "a fault names the kernel, and later calls cite it") {
  const Kernel idle = module.kernel("idle");
  const Kernel other = module.kernel("other");
  const auto buffer = gpu.allocate<int>(1);
  other.launch(one_thread);
  gpu.synchronize();
  idle.launch(one_thread);
  stand_in::fault(gpu.native(), CUDA_ERROR_ILLEGAL_ADDRESS);

  const std::initializer_list<std::string_view> cause{"idle", "CUDA_ERROR_ILLEGAL_ADDRESS", "lost"};
  const std::string first = check_error(ErrorCode::kernel_fault, cause, [&] { gpu.synchronize(); });
  CHECK_MESSAGE(!detail::contains(first, "other"), "a kernel that had finished is blamed: ", first);
  check_error(ErrorCode::kernel_fault, cause, [&] { other.launch(one_thread); });
  check_error(ErrorCode::kernel_fault, cause, [&] { (void)buffer.download(); });
  check_error(ErrorCode::kernel_fault, cause, [&] { (void)gpu.allocate<int>(1); });
  check_error(ErrorCode::kernel_fault, cause, [&] { (void)gpu.load(kernels()); });
  check_error(ErrorCode::kernel_fault, cause, [&] { Device().synchronize(); });
}

TEST_CASE_FIXTURE(WithKernels, "a fault with several kernels in flight lists them") {
  module.kernel("idle").launch(one_thread);
  module.kernel("bounded").launch({.grid = 1, .block = 1, .stream = side_stream()});
  const Kernel next = module.kernel("take<int>");
  stand_in::fault(gpu.native(), CUDA_ERROR_LAUNCH_FAILED);
  check_error(ErrorCode::kernel_fault, {"idle", "bounded"}, [&] { next.launch(one_thread, 1); });
}

TEST_CASE_FIXTURE(WithKernels, "a fault after very many launches still gives a short message") {
  const Kernel idle = module.kernel("idle");
  for (int i = 0; i < 1000; ++i) idle.launch(one_thread);
  module.kernel("bounded").launch(one_thread);
  stand_in::fault(gpu.native(), CUDA_ERROR_LAUNCH_FAILED);
  CHECK_LT(check_error(ErrorCode::kernel_fault, {"bounded"}, [&] { gpu.synchronize(); }).size(), 600);
}

TEST_CASE_FIXTURE(WithStandIn, "a fault that a destructor met first is still reported, with its kernel") {
  const Device gpu;
  {
    const Kernel idle = gpu.load(kernels()).kernel("idle");
    idle.launch(one_thread);
    stand_in::fault(gpu.native(), CUDA_ERROR_ASSERT);
  }
  check_error(ErrorCode::kernel_fault, {"idle", "CUDA_ERROR_ASSERT"}, [&] { gpu.synchronize(); });
}

TEST_CASE_FIXTURE(WithKernels, "a fault in the application's own kernel is not blamed on one that had finished") {
  module.kernel("idle").launch(one_thread);
  gpu.synchronize();
  stand_in::fault(gpu.native(), CUDA_ERROR_ILLEGAL_ADDRESS);
  const std::string message = check_error(ErrorCode::kernel_fault, {"lost"}, [&] { gpu.synchronize(); });
  CHECK_MESSAGE(!detail::contains(message, "idle"), message);
}

}  // namespace
}  // namespace cukload::test
