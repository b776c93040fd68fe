// Occupancy worked out from a cubin alone, against the driver's answer for the loaded kernel.

#include <cukload/occupancy.hpp>

#include "gpu/driver_call.hpp"
#include "gpu/fixture.hpp"

#include <fmt/core.h>

#include <set>

namespace cukload::test {
namespace {

constexpr std::string_view source = R"(
template <int values, int shared_words, int barriers>
__global__ void probe(float* data, int n) {
  float live[values];
#pragma unroll
  for (int i = 0; i < values; ++i) live[i] = data[i * 1024 + threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < n; ++round) {
#pragma unroll
    for (int i = 0; i < values; ++i) live[i] = live[i] * live[(i + 7) % values] + data[round];
  }
  if constexpr (shared_words > 0) {
    __shared__ volatile float tile[shared_words];
    tile[threadIdx.x] = live[0];
    live[0] = tile[n];
  }
  if constexpr (barriers > 0) asm volatile("bar.sync %0;" : : "n"(barriers - 1) : "memory");
#pragma unroll
  for (int i = 0; i < values; ++i) data[i * 1024 + threadIdx.x] = live[i];
})";

Image probes() {
  CompileOptions options{.gpu = gpu().info().arch};
  for (const int values : {1, 20, 28, 36, 44, 60, 76, 100, 130, 170, 230}) {
    options.instantiate.push_back(fmt::format("probe<{}, 0, 1>", values));
  }
  for (const int words : {3, 255, 1601, 5000, 12288})
    options.instantiate.push_back(fmt::format("probe<24, {}, 1>", words));
  for (const int barriers : {0, 2, 3, 5, 11, 16})
    options.instantiate.push_back(fmt::format("probe<2, 0, {}>", barriers));
  return compile(Source::text("probes.cu", std::string(source)), options);
}

/// Compares every block size, and reports the first that differs.
void check_blocks(const KernelInfo& info, CUfunction function, const OccupancyOptions& options) {
  for (int threads = 1; threads <= 1024; ++threads) {
    int expected = 0;
    call<decltype(cuOccupancyMaxActiveBlocksPerMultiprocessor)>("cuOccupancyMaxActiveBlocksPerMultiprocessor",
                                                                &expected, function, threads, options.shared_bytes);
    const int blocks = occupancy(info, threads, options).blocks;
    if (blocks == expected) continue;
    FAIL_CHECK(
        fmt::format("{} ({} registers, {} + {} shared bytes, {} barriers, carveout {}) at {} threads: {} blocks, but "
                    "the driver says {}",
                    info.name, info.registers.value_or(0), info.shared_bytes, options.shared_bytes, info.barriers,
                    options.carveout.value_or(-1), threads, blocks, expected));
    return;
  }
}

TEST_CASE("occupancy agrees with the driver's") {
  const Image image = probes();
  const Module module = gpu().load(image);
  int most_shared = 0;
  call<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute", &most_shared,
                                       CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, CUdevice{0});
  std::set<int> register_counts;
  for (const KernelInfo& info : image.kernels()) {
    register_counts.insert(info.registers.value_or(0));
    const Kernel kernel = module.kernel(info.symbol);
    const auto set = [&](CUfunction_attribute which, int value) {
      call<decltype(cuFuncSetAttribute)>("cuFuncSetAttribute", kernel.native(), which, value);
    };
    const int room = most_shared - static_cast<int>(info.shared_bytes);
    make_current(gpu().native());
    set(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, room);
    for (const int bytes : {0, 1, 6273, room / 5, room / 2, room}) {
      check_blocks(info, kernel.native(), {.shared_bytes = static_cast<std::size_t>(bytes), .gpu = gpu().info().arch});
    }
    for (const int carveout : {0, 30}) {
      set(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, carveout);
      check_blocks(info, kernel.native(), {.shared_bytes = 3000, .carveout = carveout, .gpu = gpu().info().arch});
    }
    make_current(nullptr);
  }
  CHECK_GE(register_counts.size(), 8);
}

}  // namespace
}  // namespace cukload::test
