#include "runtime/memory/fixture.hpp"

#include <atomic>
#include <future>
#include <thread>

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStream, "a pool pins nothing until asked, cuts small blocks from a slab, and reuses them") {
  const PinnedPool pool(gpu);
  CHECK(pool.allocate<int>(0).empty());
  CHECK_EQ(stand_in::live().pinned_bytes, 0);
  std::vector<Pinned<char>> blocks(100);
  for (auto& block : blocks) block = pool.allocate<char>(kib);
  CHECK_EQ(count_calls("cuMemHostAlloc"), 1);
  CHECK_EQ(pool.usage().held_bytes, 100 * kib);

  const char* const address = pool.allocate<char>(4 * mib).data();
  stand_in::clear();
  CHECK(pool.allocate<char>(4 * mib - 1).data() == address);
  CHECK(stand_in::record().calls.empty());

  blocks.resize(1);
  pool.trim();
  CHECK_EQ(stand_in::live().pinned_bytes, mib);
  CHECK_EQ(pool.usage().pinned_bytes, mib);
  CHECK_EQ(pool.usage().peak_bytes, 5 * mib);
}

TEST_CASE_FIXTURE(WithStream, "a block in flight is not handed out, however it was used") {
  const PinnedPool pool(gpu);
  const auto buffer = gpu.allocate<int>(2);
  stand_in::hold(stream.native());
  auto block = pool.allocate<int>(mib);
  const int* const address = block.data();
  SUBCASE("a part of it") { stream.upload(buffer, std::span(block).last(2)); }
  SUBCASE("as a target") { stream.download(std::span(block).first(2), buffer); }
  SUBCASE("on a borrowed stream") { Stream::borrow(gpu, stream).upload(buffer, std::span(block).first(2)); }
  SUBCASE("by the application") {
    stream.fill(buffer, 0);
    block.used_by(stream);
  }
  block = {};
  const auto other = pool.allocate<int>(mib);
  CHECK(other.data() != address);
  stand_in::release(stream.native());
  CHECK(pool.allocate<int>(mib).data() == address);
}

TEST_CASE_FIXTURE(WithStream, "a request that waits for its stream needs no event") {
  const auto buffer = gpu.allocate<int>(1);
  {
    const auto block = PinnedPool::of(gpu).allocate<int>(1);
    block[0] = 7;
    stream.upload(buffer, block);
    stream.synchronize();
  }
  CHECK_EQ(count_calls("cuEventRecord"), 0);
  CHECK(buffer.download() == std::vector{7});
}

TEST_CASE_FIXTURE(WithStream, "at its bound a pool unpins, then waits, then refuses") {
  const PinnedPool pool(gpu, {.max_bytes = 4 * mib});
  const auto buffer = gpu.allocate<char>(4 * mib);
  (void)pool.allocate<char>(1);
  auto all = pool.allocate<char>(4 * mib);
  check_error(ErrorCode::out_of_memory, {"1 MiB", "4 MiB is held"}, [&] { (void)pool.allocate<char>(mib); });
  check_error(ErrorCode::out_of_memory, {"5 MiB", "max_bytes"}, [&] { (void)pool.allocate<char>(5 * mib); });

  stand_in::hold(stream.native());
  stream.upload(buffer, all);
  all = {};
  auto next = std::async(std::launch::async, [&] { return pool.allocate<char>(mib); });
  while (stand_in::blocked_threads() == 0 && next.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
  }
  CHECK_EQ(stand_in::blocked_threads(), 1);
  stand_in::release(stream.native());
  CHECK_EQ(next.get().size(), mib);
  CHECK_EQ(pool.usage().peak_bytes, 4 * mib);
}

TEST_CASE_FIXTURE(WithStream, "the last bytes of a pool are aligned too") {
  const PinnedPool pool(gpu, {.max_bytes = 1000});
  const auto most = pool.allocate<char>(768);
  const auto odd = pool.allocate<char>(9);
  CHECK_EQ(reinterpret_cast<std::uintptr_t>(pool.allocate<double>(1).data()) % alignof(double), 0);
}

TEST_CASE_FIXTURE(WithStream, "a pool outlasts the driver's refusal to pin") {
  const PinnedPool pool(gpu);
  stand_in::fail_next("cuMemHostAlloc", CUDA_ERROR_OUT_OF_MEMORY);
  check_error(ErrorCode::out_of_memory, {"pin 2 MiB"}, [&] { (void)pool.allocate<char>(2 * mib); });
  CHECK_EQ(pool.usage().pinned_bytes, 0);
  CHECK_EQ(pool.allocate<char>(2 * mib).size(), 2 * mib);
}

TEST_CASE_FIXTURE(WithStream, "dropping the user's own pinned memory waits for its copies") {
  const auto buffer = gpu.upload(counting(8));
  std::vector<int> own(8);
  {
    const Pinned pinned(gpu, own);
    check_error(ErrorCode::driver, {"32 bytes", "pinned already"}, [&] { (void)Pinned(gpu, own); });
    stream.download(own, buffer);
    CHECK_EQ(stand_in::queued(stream.native()), 1);
  }
  CHECK(own == counting(8));
  CHECK_EQ(stand_in::live().registered_bytes, 0);
}

TEST_CASE_FIXTURE(WithStream, "threads that share a small pool never see each other's bytes") {
  const PinnedPool pool(gpu, {.max_bytes = 32 * kib});
  std::atomic<int> wrong = 0;
  const auto serve = [&](int first) {
    const Stream own(gpu);
    for (int request = first; request < first + 100; ++request) {
      const auto count = std::size_t{64} << (request % 4);
      const auto buffer = own.allocate<int>(count);
      {
        const auto in = pool.allocate<int>(count);
        std::ranges::fill(in, request);
        own.upload(buffer, in);
      }
      const auto out = pool.allocate<int>(count);
      std::ranges::fill(out, -1);
      own.download(out, buffer);
      own.synchronize();
      if (std::ranges::count(out, request) != std::ssize(out)) ++wrong;
    }
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(8);
    for (int i = 0; i < 8; ++i) threads.emplace_back(serve, i * 1000);
  }
  CHECK_EQ(wrong.load(), 0);
  CHECK_EQ(pool.usage().held_bytes, 0);
  CHECK_LE(pool.usage().peak_bytes, 32 * kib);
}

}  // namespace
}  // namespace cukload::test
