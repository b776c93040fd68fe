#include "runtime/memory/fixture.hpp"

#include <array>
#include <thread>

namespace cukload::test {
namespace {

TEST_CASE_FIXTURE(WithStream, "a view is a part of its buffer, and keeps the whole alive") {
  auto whole = gpu.upload(counting(6));
  const auto middle = whole.view(2, 3);
  middle.view(1).upload(std::array{-3});
  CHECK(whole.download() == std::vector{0, 1, 2, -3, 4, 5});
  CHECK(whole.view(6).empty());
  check_error(ErrorCode::bad_argument, {"3 elements", "4", "6 elements"}, [&] { (void)whole.view(4, 3); });
  check_error(ErrorCode::bad_argument, {"7", "6 elements"}, [&] { (void)whole.view(7); });
  check_error(ErrorCode::bad_argument, {"24 bytes"}, [&] { (void)whole.view_bytes(1, ~std::size_t{0}); });
  whole = {};
  CHECK(middle.download() == std::vector{2, -3, 4});
}

TEST_CASE_FIXTURE(WithStream, "a view of the application's memory is checked, and frees nothing") {
  const auto owner = gpu.upload(counting(4));
  CHECK(gpu.view(owner.data() + 1, 3).download() == std::vector{1, 2, 3});
  CHECK_EQ(stand_in::live().allocations, 1);
  check_error(ErrorCode::bad_argument, {"16 bytes"}, [&] { (void)gpu.view(owner.data() + 1, 4); });
  std::array<int, 4> host{};
  check_error(ErrorCode::bad_argument, {"Device::upload"}, [&] { (void)gpu.view(host.data(), host.size()); });
}

TEST_CASE_FIXTURE(WithStream, "a stream-ordered buffer comes and goes without a wait") {
  const auto kept = gpu.allocate<int>(3);
  stand_in::hold(stream.native());
  {
    const auto passing = stream.allocate<int>(3);
    stream.fill(passing, 0x01020304);
    stream.copy(kept, passing);
  }
  stand_in::release(stream.native());
  CHECK(kept.download() == std::vector(3, 0x01020304));
  CHECK_EQ(stand_in::live().allocations, 1);
  check_error(ErrorCode::out_of_memory, {"90 GiB", "is free"}, [&] { (void)stream.allocate<char>(90 * kib * mib); });
  CHECK_EQ(stream.allocate<int>(1).size(), 1);
}

TEST_CASE_FIXTURE(WithStream, "a stream-ordered buffer that can't be freed on its stream outlasts its work") {
  const auto kept = gpu.allocate<int>(3);
  const auto in_use_on = [&](StreamView native) {
    const Stream borrowed = Stream::borrow(gpu, native);
    auto passing = borrowed.allocate<int>(3);
    borrowed.fill(passing, 7);
    borrowed.copy(kept, passing);
    return passing;
  };
  SUBCASE("dropped during a recording") {
    auto passing = in_use_on(stream);
    (void)Graph::record(Stream(gpu), [&] { passing = {}; });
  }
  SUBCASE("dropped by a thread with another per-thread stream") {
    auto passing = in_use_on(CU_STREAM_PER_THREAD);
    std::jthread([&] { passing = {}; }).join();
  }
  CHECK_EQ(count_calls("cuMemFreeAsync"), 0);
  CHECK(kept.download() == std::vector(3, 7));
  CHECK_EQ(stand_in::live().allocations, 1);
}

TEST_CASE_FIXTURE(WithStream, "fill takes an element of any size, at any address") {
  const auto check_fill = [&]<class T>(const T& value, std::size_t offset) {
    const auto bytes = gpu.upload(std::vector<char>(offset + 7 * sizeof(T) + 1, 'x'));
    const auto part = bytes.view_bytes(offset, 7 * sizeof(T)).template as<T>();
    stream.fill(part, value);
    CHECK(part.download() == std::vector(7, value));
    CHECK_EQ(bytes.download().back(), 'x');
  };
  check_fill('a', 1);
  check_fill(short{0x0102}, 2);
  check_fill(1.5F, 0);
  check_fill(0.0, 0);
  check_fill(0.1, 8);
  check_fill(std::array{'a', 'b', 'c'}, 0);
  check_fill(std::array{'a', 'b', 'c', 'd'}, 1);
}

TEST_CASE_FIXTURE(WithStream, "a stream refuses a copy that doesn't fit, overlaps, or is another context's") {
  const auto buffer = gpu.upload(counting(4));
  std::vector<int> five(5);
  check_error(ErrorCode::bad_argument, {"20", "16"}, [&] { stream.upload(buffer, five); });
  check_error(ErrorCode::bad_argument, {"20", "16"}, [&] { stream.download(five, buffer); });
  check_error(ErrorCode::bad_argument, {"16", "8"}, [&] { stream.copy(buffer.view(2), buffer); });
  check_error(ErrorCode::bad_argument, {"overlap", "8 bytes"}, [&] { stream.copy(buffer.view(1), buffer.view(0, 3)); });
  check_error(ErrorCode::bad_argument, {"device 1", "device 0"}, [&] { stream.fill(Device(1).allocate<int>(1), 0); });
  CHECK(buffer.download() == counting(4));
}

TEST_CASE_FIXTURE(WithStream, "memory comes and goes beside the application's capture") {
  const PinnedPool pool(gpu);
  auto ordered = stream.allocate<int>(4);
  auto block = pool.allocate<int>(4);
  stream.download(block, ordered);
  const int* const in_flight = block.data();
  Buffer<int> made;
  stand_in::clear();
  CHECK(survives_capture(gpu, stream, [&] {
    made = gpu.upload(counting(4));
    std::vector<int> pageable(4);
    check_error(ErrorCode::bad_capture, {"pageable", "PinnedPool"}, [&] { stream.upload(made, pageable); });
    check_error(ErrorCode::bad_capture, {"pageable"}, [&] { stream.download(pageable, made); });
    check_error(ErrorCode::bad_capture, {"Device::allocate"}, [&] { (void)stream.allocate<int>(1); });
    ordered = {};
    block = {};
    CHECK(pool.allocate<int>(4).data() != in_flight);
    (void)gpu.allocate<int>(1);
  }));
  CHECK_EQ(count_calls("cuMemFreeAsync"), 0);
  CHECK(made.download() == counting(4));
  CHECK_EQ(stand_in::live().allocations, 1);
}

TEST_CASE_FIXTURE(WithStream, "a graph keeps the blocks and buffers of its copies, and only those") {
  const PinnedPool pool(gpu);
  const auto out = pool.allocate<int>(4);
  auto kept = stream.allocate<int>(4);
  auto unused = stream.allocate<int>(4);
  const Graph graph = Graph::record(stream, [&] {
    const auto in = pool.allocate<int>(4);
    std::iota(in.begin(), in.end(), 0);
    stream.upload(kept, in);
    stream.download(out, kept);
    kept = unused = {};
  });
  gpu.synchronize();
  CHECK_EQ(count_calls("cuMemFreeAsync"), 1);
  std::ranges::fill(pool.allocate<int>(4), -1);
  graph.launch(stream);
  stream.synchronize();
  CHECK(std::ranges::equal(out, counting(4)));
}

}  // namespace
}  // namespace cukload::test
