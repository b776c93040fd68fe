// Who keeps what alive, and which context each call runs in.

#include "runtime/fixture.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

namespace cukload::test {
namespace {

/// Makes every kind of call, including some that fail. Returns the context that the launch ran in.
CUcontext exercise(const Device& gpu) {
  const Module module = gpu.load(kernels());
  const auto buffer = gpu.upload(std::array{1.0F});
  const Kernel kernel = module.kernel("take<float*>");
  kernel.launch(cover(1000, {.shared_bytes = 100000}), buffer);
  module.set("status", 3);
  CHECK_EQ(module.get<int>("status"), 3);
  CHECK(buffer.download() == std::vector{1.0F});
  gpu.synchronize();
  stand_in::fail_next("cuLaunchKernel", CUDA_ERROR_UNKNOWN);
  CHECK_THROWS_AS(kernel.launch(one_thread, buffer), DriverError);
  CHECK_THROWS_AS((void)gpu.allocate<char>(std::size_t{1} << 40), Error);
  return last_launch().context;
}

TEST_CASE_FIXTURE(WithStandIn, "handles may be dropped in any order, with work queued") {
  std::array order{0, 1, 2, 3, 4};
  do {
    std::optional<Device> gpu(std::in_place);
    std::optional module = gpu->load(kernels());
    std::optional kernel = module->kernel("take<float*>");
    std::optional buffer = gpu->allocate<float>(4);
    std::optional global = module->global("table");
    for (const int next : order) {
      if (kernel) kernel->launch({.grid = 1, .block = 1, .stream = side_stream()}, nullptr);
      if (next == 0) gpu.reset();
      if (next == 1) module.reset();
      if (next == 2) kernel.reset();
      if (next == 3) buffer.reset();
      if (next == 4) global.reset();
      if (stand_in::live().primary_retains > 0) Device().synchronize();
      const stand_in::Live live = stand_in::live();
      const bool module_needed = module || kernel || global;
      CHECK_EQ(live.modules, module_needed ? 1 : 0);
      CHECK_EQ(live.allocations, buffer ? 1 : 0);
      CHECK_EQ(live.primary_retains > 0, gpu || buffer || module_needed);
    }
  } while (std::ranges::next_permutation(order).found);
  CHECK_EQ(unwaited_calls(), "");
}

TEST_CASE_FIXTURE(WithStandIn, "copies of a buffer share it, and the last frees it once") {
  auto first = Device().upload(std::array{1, 2});
  auto view = first.as<char>();
  CHECK_EQ(view.native(), first.native());
  first = {};
  CHECK_EQ(view.download().at(4), 2);
  CHECK_EQ(stand_in::live().allocations, 1);
  view = {};
  CHECK_EQ(stand_in::live().allocations, 0);
}

TEST_CASE_FIXTURE(WithStandIn, "devices are listed without a context") {
  const std::vector<DeviceInfo> all = devices();
  REQUIRE_EQ(all.size(), 2);
  CHECK_EQ(all[1].ordinal, 1);
  CHECK_EQ(all[1].name, "Stand-in GPU 1");
  CHECK_EQ(all[1].arch, "sm_90");
  CHECK_EQ(all[1].driver_version, driver_version());
  CHECK_EQ(all[1].memory_bytes, std::size_t{80} << 30);
  CHECK_EQ(all[1].multiprocessors, 132);
  CHECK_EQ(all[1].max_shared_bytes_per_block, 232448);
  CHECK(all[1].max_block == Dim3(1024, 1024, 64));
  CHECK_EQ(count_calls("cuDevicePrimaryCtxRetain"), 0);
  check_error(ErrorCode::unavailable, {"7", "2"}, [] { const Device absent(7); });
  CHECK_THROWS_AS(Device(-1), Error);
}

TEST_CASE_FIXTURE(WithStandIn, "two devices each work in their own context") {
  const Device first(0);
  const Device second(1);
  CHECK_NE(first.native(), second.native());
  CHECK_EQ(second.info().ordinal, 1);
  CHECK_EQ(exercise(first), first.native());
  CHECK_EQ(exercise(second), second.native());
}

TEST_CASE_FIXTURE(WithStandIn, "the caller's contexts are left as they were") {
  CUctx_st* own = stand_in::create_context(1);
  std::vector<CUcontext> expected;
  for (int depth = 0; depth < 3; ++depth) {
    {
      const Device gpu;
      CHECK(stand_in::context_stack() == expected);
      CHECK_EQ(exercise(gpu), gpu.native());
      CHECK(stand_in::context_stack() == expected);
    }
    CHECK(stand_in::context_stack() == expected);
    cuCtxPushCurrent(own);
    expected.push_back(own);
  }
  while (!stand_in::context_stack().empty()) cuCtxPopCurrent(nullptr);
  stand_in::destroy_context(own);
}

TEST_CASE_FIXTURE(WithKernels, "with its context made current, a launch switches none") {
  const Kernel idle = module.kernel("idle");
  {
    const CurrentContext current(gpu);
    CHECK(stand_in::context_stack() == std::vector{gpu.native()});
    stand_in::clear();
    idle.launch(one_thread);
    CHECK_EQ(count_calls("cuCtxPushCurrent"), 0);
  }
  CHECK(stand_in::context_stack().empty());
}

TEST_CASE_FIXTURE(WithStandIn, "a borrowed context is used, current or not, and never released") {
  CUctx_st* own = stand_in::create_context(1);
  {
    const Device gpu = Device::borrow(own);
    CHECK_EQ(gpu.native(), own);
    CHECK_EQ(gpu.info().ordinal, 1);
    CHECK_FALSE(gpu.costs().has(Phase::context));
    CHECK_EQ(exercise(gpu), own);
    cuCtxPushCurrent(own);
    CHECK_EQ(exercise(gpu), own);
  }
  CHECK(stand_in::context_stack() == std::vector{own});
  CHECK_EQ(count_calls("cuDevicePrimaryCtxRetain") + count_calls("cuDevicePrimaryCtxRelease"), 0);
  cuCtxPopCurrent(nullptr);
  stand_in::destroy_context(own);
  CHECK_THROWS_AS((void)Device::borrow(nullptr), Error);
}

TEST_CASE_FIXTURE(WithKernels, "borrowing the primary context shares its buffers") {
  const auto buffer = Device::borrow(gpu.native()).allocate<float>(1);
  module.kernel("take<float*>").launch(one_thread, buffer);
  CHECK(last_launch().params.at(0) == bytes_of(buffer.native()));
}

TEST_CASE_FIXTURE(WithStandIn, "destructors are quiet once the driver has shut down") {
  {
    const Device gpu;
    const Module module = gpu.load(kernels());
    const auto buffer = gpu.allocate<int>(1);
    module.kernel("idle").launch(one_thread);
    stand_in::fault(gpu.native(), CUDA_ERROR_DEINITIALIZED);
  }
  CHECK_EQ(count_calls("cuDevicePrimaryCtxRelease"), count_calls("cuDevicePrimaryCtxRetain"));
}

}  // namespace
}  // namespace cukload::test
