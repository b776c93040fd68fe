// Dropping buffers and modules under running kernels, and kernels that are compiled on demand.

#include "gpu/fixture.hpp"
#include "runtime/driver.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <string_view>
#include <vector>

namespace cukload::test {
namespace {

constexpr std::string_view late_writer = R"(
__global__ void write_late(int* out, int n, int value) {
  for (const long long start = clock64(); clock64() - start < 50'000'000;) {}
  for (int i = threadIdx.x; i < n; i += blockDim.x) out[i] = value;
}
)";

std::size_t free_device_bytes() {
  const CurrentContext current(gpu());
  std::size_t free = 0;
  std::size_t total = 0;
  REQUIRE_EQ(detail::driver().cuMemGetInfo_v2(&free, &total), CUDA_SUCCESS);
  return free;
}

TEST_CASE("a dropped buffer isn't reused, nor a dropped module unloaded, while a kernel still needs it") {
  constexpr int count = 20 << 20;
  const Image image = compile(Source::text("late.cu", late_writer), {.gpu = gpu().info().arch});
  const Stream slow(gpu());
  const Stream quick(gpu());
  gpu()
      .load(image)
      .kernel("write_late")
      .launch({.grid = 1, .block = 1024, .stream = slow}, gpu().allocate<int>(count).data(), count, 1);

  std::vector<Buffer<int>> later;
  while (later.size() < 8) {
    quick.fill(later.emplace_back(gpu().allocate<int>(count)), 2);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  for (const Buffer<int>& buffer : later) CHECK_EQ(std::ranges::count(buffer.download(), 2), count);
}

TEST_CASE("dropped memory comes back after a wait, and when an allocation needs it") {
  gpu().synchronize();
  const std::size_t before = free_device_bytes();
  for (int round = 0; round < 4; ++round) CHECK_EQ(gpu().allocate<char>(before / 8 * 5).size(), before / 8 * 5);
  gpu().synchronize();
  CHECK_GT(free_device_bytes(), before / 8 * 7);
}

TEST_CASE("releasing dropped memory leaves the application's own capture valid") {
  const CurrentContext current(gpu());
  const detail::Driver& cuda = detail::driver();
  const Kernel kernel = gpu().load(Source::text("late.cu", late_writer)).kernel("write_late");
  const auto out = gpu().allocate<int>(1);
  const Stream stream(gpu());
  REQUIRE_EQ(cuda.cuStreamBeginCapture_v2(stream.native(), CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  kernel.launch({.grid = 1, .block = 1, .stream = stream}, out, 1, 7);
  for (int round = 0; round < 40; ++round) {
    (void)gpu().allocate<char>(std::size_t{64} << 20U);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  CUgraph graph = nullptr;
  REQUIRE_EQ(cuda.cuStreamEndCapture(stream.native(), &graph), CUDA_SUCCESS);
  Graph::borrow(gpu(), graph).launch(stream);
  CHECK_EQ(out.download().front(), 7);
  cuda.cuGraphDestroy(graph);
}

TEST_CASE("threads get right results from a kernel cache that keeps evicting") {
  const KernelCache cache(gpu(), {}, {.max_modules = 2});
  const Source source = Source::text("add.cu",
                                     "template <int N> __device__ int bias = N;\n"
                                     "template <int N> __global__ void add(int* sum) { *sum += bias<N>; }");
  const auto sum_on_own_stream = [&] {
    const Stream stream(gpu());
    const auto sum = gpu().upload(std::array{0});
    for (int i = 0; i < 60; ++i)
      cache.get(source, instance("add", i % 6)).launch({.grid = 1, .block = 1, .stream = stream}, sum);
    return sum.download().front();
  };
  std::vector<std::future<int>> threads(8);
  for (auto& thread : threads) thread = std::async(std::launch::async, sum_on_own_stream);
  for (auto& thread : threads) CHECK_EQ(thread.get(), 150);
  CHECK_GT(cache.stats().evictions, 0);
  CHECK_EQ(cache.get({.source = source, .name = "add<1>", .instantiate = {"bias<9>"}}).module().get<int>("bias<9>"), 9);
}

}  // namespace

}  // namespace cukload::test
