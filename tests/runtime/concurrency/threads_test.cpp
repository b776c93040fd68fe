// These also run under ThreadSanitizer.

#include "runtime/concurrency/fixture.hpp"

#include <future>

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithVadd, "every call works on a fresh thread, and leaves its context as it was") {
  const Device gpu;
  const Device other(1);
  check_fresh_threads(gpu, image, nullptr);
  check_fresh_threads(gpu, image, other.native());
}

TEST_CASE_FIXTURE(WithVadd, "one image loads into several devices and contexts at once") {
  CUctx_st* own = stand_in::create_context(0);
  check_one_image({Device(0), Device(0), Device(1), Device::borrow(own)}, image);
  stand_in::destroy_context(own);
}

TEST_CASE_FIXTURE(WithVadd, "threads share a small pinned pool") { check_shared_pool(Device(), image); }

TEST_CASE_FIXTURE(WithVadd, "threads stage large copies at once") { check_staged_copies(Device()); }

TEST_CASE_FIXTURE(WithVadd, "threads record while others load, drop and download") {
  check_recording_beside_others(Device(), image);
}

TEST_CASE_FIXTURE(WithVadd, "threads make every call on the same handles") { check_shared_handles(Device(), image); }

TEST_CASE_FIXTURE(WithVadd, "threads share a small kernel cache, and drop large buffers") {
  const Device gpu(0, Compiler({.precompiled_headers = false}));
  const KernelCache cache(gpu, {}, {.max_modules = 1});
  const Source source = Source::text("k.cu", "template <int N> __global__ void __launch_bounds__(N) k() {}");
  // The sanitizer can't see into the compiler, so the threads get only hits from it.
  for (int n = 1; n <= 3; ++n) (void)cache.get(source, instance("k", n));
  const auto count_right_kernels = [&] {
    int right = 0;
    for (int i = 0; i < 12; ++i) {
      cache.prefetch(source, instance("k", 1 + (i + 1) % 3));
      const Kernel kernel = cache.get(source, instance("k", 1 + i % 3));
      kernel.launch({.grid = 1, .block = 1});
      right += kernel.info().max_threads == 1 + i % 3 ? 1 : 0;
      (void)gpu.allocate<char>(std::size_t{32} << 20U);
      if (i == 6) cache.reload();
    }
    return right;
  };
  std::vector<std::future<int>> threads(4);
  for (auto& thread : threads) thread = std::async(std::launch::async, count_right_kernels);
  for (auto& thread : threads) CHECK_EQ(thread.get(), 12);
}

}  // namespace
}  // namespace cukload::test
