// What a launch may not do, and launches from many threads.

#include "runtime/fixture.hpp"

#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <set>
#include <thread>
#include <vector>

namespace {
thread_local std::size_t heap_allocations = 0;
}  // namespace

#ifdef CUKLOAD_HAS_ADDRESS_SANITIZER
// Replacing `new` would keep AddressSanitizer from matching each `new` with its `delete`, in the whole program.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer calls it.
extern "C" [[gnu::visibility("default")]] void __sanitizer_malloc_hook(const volatile void* /*memory*/,
                                                                       std::size_t /*bytes*/) {
  ++heap_allocations;
}
#else
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): <new> uses reserved names.
void* operator new(std::size_t bytes) {
  ++heap_allocations;
  if (void* memory = std::malloc(bytes == 0 ? 1 : bytes)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStandIn, "a launch allocates nothing") {
  const Device gpu;
  const Kernel gain = gpu.load(arguments_case()).kernel("gain");
  const auto out = gpu.allocate<float>(4);
  const std::size_t at_start = heap_allocations;
  const ArgumentList list = ArgumentList().add(out).add(2.5).add(4);
  REQUIRE_GT(heap_allocations, at_start);

  const auto launch_each_way = [&] {
    gain.launch(one_thread, out, 2.5F, 4LL);
    gain.launch(cover(1000), out.data(), 2, 4.0);
    gain.launch({.grid = 1, .block = 1, .shared_bytes = 100000, .stream = side_stream()}, list);
  };
  launch_each_way();
  stand_in::set_recording(false);
  const std::size_t before = heap_allocations;
  for (int i = 0; i < 100; ++i) launch_each_way();
  const std::size_t after = heap_allocations;
  stand_in::set_recording(true);
  CHECK_EQ(after, before);
}

TEST_CASE_FIXTURE(WithKernels, "a later launch asks the driver only for the context and the launch") {
  const Kernel idle = module.kernel("idle");
  idle.launch(cover(1000, {.shared_bytes = 100000}));
  stand_in::clear();
  idle.launch(cover(5000, {.shared_bytes = 100000}));
  CHECK_EQ(count_calls("cuLaunchKernel"), 1);
  const std::set<std::string> allowed{"cuCtxGetCurrent", "cuCtxPushCurrent", "cuCtxPopCurrent", "cuCtxSetCurrent",
                                      "cuLaunchKernel"};
  for (const std::string& call : stand_in::record().calls) CHECK_MESSAGE(allowed.contains(call), call);
}

TEST_CASE_FIXTURE(WithKernels, "many threads share a device, a module and a kernel") {
  constexpr int threads = 8;
  constexpr int rounds = 100;
  const Kernel shared = module.kernel("take<int>");
  std::atomic<int> wrong = 0;
  const auto work = [&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      const int id = thread * rounds + round;
      const Kernel kernel = round % 2 == 0 ? shared : module.kernel("take<int>");
      kernel.launch(cover(1000, {.shared_bytes = static_cast<std::size_t>(id) * 256}), static_cast<double>(id));
      if (Device(round % 2).upload(std::array{id}).download() != std::vector{id}) ++wrong;
      if (!kernel.costs().has(Phase::resolve) || !stand_in::context_stack().empty()) ++wrong;
    }
  };
  {
    std::vector<std::jthread> pool;
    pool.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) pool.emplace_back(work, thread);
  }
  CHECK_EQ(wrong.load(), 0);

  std::set<std::string> values;
  for (const stand_in::Launch& launch : stand_in::record().launches) {
    CHECK(launch.params.at(0) == bytes_of(launch.shared_bytes / 256));
    values.insert(launch.params.at(0));
  }
  CHECK_EQ(values.size(), threads * rounds);
}

}  // namespace
}  // namespace cukload::test
