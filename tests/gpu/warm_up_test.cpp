// Each test has a context of its own, since a context pays these costs only once.

#include "gpu/fixture.hpp"
#include "runtime/driver.hpp"
#include "support/os/shared_library.hpp"

#include <array>

namespace cukload::test {
namespace {

class FreshContext {
public:
  FreshContext() {
    CUresult (*create)(CUcontext*, unsigned, CUdevice) = nullptr;
    libcuda_.require(create, "cuCtxCreate_v2");
    libcuda_.require(destroy_, "cuCtxDestroy_v2");
    REQUIRE_EQ(create(&handle_, 0, gpu().info().ordinal), CUDA_SUCCESS);
  }
  FreshContext(const FreshContext&) = delete;
  FreshContext(FreshContext&&) = delete;
  FreshContext& operator=(const FreshContext&) = delete;
  FreshContext& operator=(FreshContext&&) = delete;
  ~FreshContext() { destroy_(handle_); }

  [[nodiscard]] CUcontext handle() const noexcept { return handle_; }

private:
  detail::SharedLibrary libcuda_{"libcuda.so.1"};
  CUresult (*destroy_)(CUcontext) = nullptr;
  CUcontext handle_ = nullptr;
};

struct Cold {
  FreshContext context;
  Device device = Device::borrow(context.handle());
  Module module = device.load(project_file("tests/gpu/warm_up.cu"));
  Buffer<int> runs = device.upload(std::array{0});
  Stream busy{device};
  Stream stream{device};

  static std::array<std::size_t, 3> limits() {
    std::array<std::size_t, 3> bytes{};
    for (const CUlimit limit : {CU_LIMIT_STACK_SIZE, CU_LIMIT_PRINTF_FIFO_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE}) {
      REQUIRE_EQ(detail::driver().cuCtxGetLimit(&bytes.at(limit), limit), CUDA_SUCCESS);
    }
    return bytes;
  }

  /// Whether each kernel's first launch ends while another stream's kernel is still spinning.
  [[nodiscard]] bool run_beside_spin(const std::vector<Kernel>& kernels) const {
    module.kernel("spin").launch({.grid = 1, .block = 1, .stream = busy}, 1'000'000'000LL);
    for (const Kernel& kernel : kernels) kernel.launch({.grid = 1, .block = 1, .stream = stream}, runs, 1);
    stream.synchronize();
    return !busy.is_done();
  }
};

TEST_CASE_FIXTURE(Cold, "without a warm-up, a first printf waits for a running kernel") {
  CHECK_FALSE(run_beside_spin({module.kernel("prints")}));
}

TEST_CASE_FIXTURE(Cold, "after a warm-up, no first launch waits or changes a limit") {
  std::vector<Kernel> kernels;
  const auto only_step = [&](const char* name, WarmUpStep step) {
    kernels.push_back(module.kernel(name));
    const WarmUp report = kernels.back().warm_up();
    INFO(name, '\n', to_string(report));
    REQUIRE(report.has(step));
    CHECK_EQ(report.has(WarmUpStep::stack), step == WarmUpStep::stack);
    CHECK_EQ(report.has(WarmUpStep::heap), step == WarmUpStep::heap);
    CHECK_EQ(report.has(WarmUpStep::printf_buffer), step == WarmUpStep::printf_buffer);
    return report.reserved_bytes();
  };
  only_step("plain", WarmUpStep::queue);
  only_step("prints", WarmUpStep::printf_buffer);
  only_step("asserts", WarmUpStep::queue);
  CHECK_GE(only_step("allocates", WarmUpStep::heap), std::size_t{8} << 20U);
  CHECK_GE(only_step("deep", WarmUpStep::stack), std::size_t{32} << 20U);
  CHECK_EQ(runs.download().at(0), 0);

  const auto before = limits();
  CHECK(run_beside_spin(kernels));
  CHECK(limits() == before);
  CHECK_EQ(runs.download().at(0), 5);
}

TEST_CASE_FIXTURE(Cold, "a module's warm-up covers its kernels, and raises limits but never lowers them") {
  const std::size_t heap = std::size_t{64} << 20U;
  const WarmUp report = module.warm_up({.printf_bytes = 1, .heap_bytes = heap, .stack_bytes = 16});
  INFO(to_string(report));
  for (const auto step : {WarmUpStep::code, WarmUpStep::printf_buffer, WarmUpStep::heap, WarmUpStep::stack}) {
    CHECK(report.has(step));
  }
  CHECK_GE(limits()[CU_LIMIT_STACK_SIZE], 32768);
  CHECK_GE(limits()[CU_LIMIT_PRINTF_FIFO_SIZE], std::size_t{1} << 20U);
  CHECK_EQ(limits()[CU_LIMIT_MALLOC_HEAP_SIZE], heap);
  CHECK(module.warm_up().steps.empty());
  check_error(ErrorCode::driver, {"enlarge the device heap", "fixed"},
              [&] { module.kernel("allocates").warm_up({.heap_bytes = 2 * heap}); });
  CHECK(run_beside_spin({module.kernel("prints"), module.kernel("allocates"), module.kernel("deep")}));
  check_contains(to_string(module.costs()), {"warm_up", "(lazy)"});
}

TEST_CASE_FIXTURE(Cold, "dropping a buffer or a module waits for no queued work, and spoils no capture") {
  const detail::Driver& cuda = detail::driver();
  const Kernel spin = module.kernel("spin");
  const auto drop_in_capture = [&](auto handle) {
    spin.launch({.grid = 1, .block = 1, .stream = busy}, 1'000'000'000LL);
    REQUIRE_EQ(cuda.cuStreamBeginCapture_v2(stream.native(), CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
    {
      const auto dropped = std::move(handle);
    }
    CUgraph graph = nullptr;
    REQUIRE_EQ(cuda.cuStreamEndCapture(stream.native(), &graph), CUDA_SUCCESS);
    cuda.cuGraphDestroy(graph);
    CHECK_FALSE(busy.is_done());
    busy.synchronize();
  };
  drop_in_capture(device.allocate<int>(1));
  drop_in_capture(device.load(project_file("kernels/vadd.cu")));
}

}  // namespace
}  // namespace cukload::test
