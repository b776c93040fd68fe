// Dropping a buffer or a module holds nobody, and its memory still comes back.

#include "runtime/fixture.hpp"

#include <chrono>
#include <functional>
#include <future>
#include <optional>

namespace cukload::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// Waits for the reclaimer's own thread.
bool comes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(15);
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  return condition();
}

TEST_CASE_FIXTURE(WithKernels, "what is dropped under a running kernel is kept until the kernel has ended") {
  stand_in::hold(side_stream());
  {
    const Kernel kernel = module.kernel("take<float*>");
    kernel.launch({.grid = 1, .block = 1, .stream = side_stream()}, gpu.allocate<float>(64 * mebibyte).data());
  }
  CHECK(comes_true([] { return stand_in::blocked_threads() == 1; }));
  CHECK_EQ(stand_in::live().allocations, 1);

  stand_in::release(side_stream());
  CHECK(comes_true([] { return stand_in::live().allocations == 0; }));
  CHECK_EQ(count_calls("cuMemFree") + count_calls("cuCtxSynchronize"), 0);
}

TEST_CASE_FIXTURE(WithKernels, "small drops make no driver call, and are released by the next wait") {
  std::optional buffer = gpu.allocate<float>(4);
  std::optional kernel = gpu.load(kernels()).kernel("take<float*>");
  kernel->launch({.grid = 1, .block = 1, .stream = side_stream()}, *buffer);
  stand_in::clear();
  buffer.reset();
  kernel.reset();
  CHECK(stand_in::record().calls.empty());

  gpu.synchronize();
  CHECK_EQ(stand_in::live().allocations, 0);
  CHECK_EQ(stand_in::live().modules, 1);
}

TEST_CASE_FIXTURE(WithKernels, "many small drops are released without any wait of the application's") {
  for (int count = 0; count < 5000; ++count) (void)gpu.allocate<char>(1);
  CHECK(comes_true([] { return stand_in::live().allocations < 1024; }));
}

TEST_CASE_FIXTURE(WithKernels, "an allocation that needs dropped memory gets it") {
  stand_in::set_device_memory(stand_in::live().device_bytes + 8 * mebibyte);
  for (int count = 0; count < 4; ++count) CHECK_EQ(gpu.allocate<char>(6 * mebibyte).size(), 6 * mebibyte);
  CHECK_EQ(Stream(gpu).allocate<char>(6 * mebibyte).size(), 6 * mebibyte);
  check_error(ErrorCode::out_of_memory, {"9 MiB"}, [&] { (void)gpu.allocate<char>(9 * mebibyte); });
}

TEST_CASE_FIXTURE(WithKernels, "memory comes back while a graph is being recorded") {
  const Stream stream(gpu);
  const Stream other(gpu);
  const Graph graph = Graph::record(stream, [&] {
    module.kernel("idle").launch({.grid = 1, .block = 1, .stream = stream});
    std::async(std::launch::async, [&] {
      (void)gpu.allocate<char>(64 * mebibyte);
      (void)other.allocate<char>(64 * mebibyte);
      const auto inside = gpu.allocate<float>(16 * mebibyte);
      (void)Graph::record(other, [&] { other.fill(inside, 1.0F); });
    }).get();
    CHECK(comes_true([] { return stand_in::live().allocations == 0; }));
  });
  CHECK_EQ(graph.launch_count(), 1);
}

TEST_CASE_FIXTURE(WithStandIn, "a fault names a kernel whose module has been dropped") {
  const Device gpu;
  gpu.load(kernels()).kernel("idle").launch(one_thread);
  stand_in::fault(gpu.native(), CUDA_ERROR_ILLEGAL_ADDRESS);
  check_error(ErrorCode::kernel_fault, {"kernel idle faulted"}, [&] { gpu.synchronize(); });
}

}  // namespace

}  // namespace cukload::test
