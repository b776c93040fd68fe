#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "runtime/driver.hpp"

namespace cukload::benchmarks {

void pinned_pool() {
  constexpr std::size_t bytes = std::size_t{4} << 20U;
  constexpr int rounds = 201;
  const Device gpu;
  const PinnedPool pool(gpu);
  const detail::Driver& cuda = detail::driver();
  cuda.check(cuda.cuCtxPushCurrent_v2(gpu.native()), "make the context current");

  // Neither side's time includes giving the block back.
  const auto bare = [&] {
    void* memory = nullptr;
    const double seconds = seconds_for([&] { cuda.check(cuda.cuMemHostAlloc(&memory, bytes, 0), "pin a block"); });
    cuda.check(cuda.cuMemFreeHost(memory), "unpin a block");
    return seconds;
  };
  const auto pooled = [&] {
    Pinned<std::byte> block;
    return seconds_for([&] { block = pool.allocate<std::byte>(bytes); });
  };
  // The driver's pinning leaves the CPU's caches cold, as a busy application wouldn't.
  const auto pooled_again = [&] {
    pooled();
    return pooled();
  };
  const std::vector<Contender> contenders{
      {.label = "cuMemHostAlloc", .sample = bare},
      {.label = "PinnedPool::allocate, warm", .sample = pooled_again, .target = faster_by(1000)},
      {.label = "the same, as the first call after cuMemFreeHost", .sample = [&] {
         bare();
         return pooled();
       }}};
  print_percentiles(interleave(contenders, rounds), nanoseconds);
}

}  // namespace cukload::benchmarks
