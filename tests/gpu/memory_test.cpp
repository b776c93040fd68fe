#include "gpu/fixture.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>

namespace cukload::test {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20U;

TEST_CASE("memory: a pageable copy above 4 GiB is right both ways") {
  constexpr std::size_t count = (4096 * mib + 12'344) / sizeof(std::uint64_t);
  // A word in each page is marked with its place: an unoptimised loop over every word would take seconds.
  constexpr std::size_t stride = 509;
  constexpr std::size_t last = (count - 1) / stride * stride;
  const auto memory = std::make_unique_for_overwrite<std::array<std::uint64_t, count>>();
  std::uint64_t* const values = memory->data();
  std::memset(values, 0, sizeof *memory);
  for (std::size_t at = 0; at < count; at += stride) values[at] = at + 1;

  const auto buffer = gpu().upload(*memory);
  // These go straight to the driver, so an error that both directions share can't cancel.
  for (const std::size_t at : {std::size_t{0}, 600'000 * stride, last})
    CHECK_EQ(buffer.view(at, 1).download()[0], at + 1);
  std::memset(values, 0xff, sizeof *memory);
  buffer.download(*memory);
  std::size_t wrong = 0;
  for (std::size_t at = 0; at < count; at += stride)
    wrong += values[at] == at + 1 && (at == 0 || values[at - 1] == 0) ? 0 : 1;
  CHECK_EQ(wrong, 0);
  CHECK_LE(PinnedPool::of(gpu()).usage().peak_bytes, 128 * mib);
}

TEST_CASE("memory: large pageable copies keep their stream's order") {
  const Stream stream(gpu());
  std::vector<float> values = random_floats(4 * mib + 3);
  std::vector<float> back(values.size());
  const auto buffer = stream.allocate<float>(values.size());
  // The first rounds go to the driver, and later ones are staged.
  for (std::size_t round = 0; round < 12; ++round) {
    stream.fill(buffer, -7.0F);
    stream.upload(buffer, values);
    stream.fill(buffer.view(round, 1), 9.0F);
    stream.download(back, buffer);
    values[round] = 9.0F;
    CHECK_MESSAGE(std::equal(back.begin(), back.end(), values.begin()), "round ", round);
  }
}

TEST_CASE("memory: blocks that are dropped in flight keep their bytes") {
  constexpr std::size_t count = 1024;
  constexpr std::size_t requests = 500;
  const Stream stream(gpu());
  const PinnedPool pool(gpu(), {.max_bytes = mib / 4});
  const auto busy = gpu().allocate<char>(1024 * mib);
  const auto buffer = gpu().allocate<std::size_t>(count * requests);
  for (int i = 0; i < 20; ++i) stream.fill(busy, 'x');
  for (std::size_t request = 0; request < requests; ++request) {
    const auto block = pool.allocate<std::size_t>(count);
    std::iota(block.begin(), block.end(), request * count);
    stream.upload(buffer.view(request * count), block);
  }
  std::vector<std::size_t> expected(buffer.size());
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(buffer.download() == expected);
}

TEST_CASE("memory: the user's own is pinned, filled from the GPU, and unpinned") {
  using Triple = std::array<float, 3>;
  const Stream stream(gpu());
  const auto buffer = stream.allocate<Triple>(1001);
  std::vector<Triple> own(buffer.size());
  for (const float first : {1.0F, 5.0F}) {
    {
      const Pinned pinned(gpu(), own);
      stream.fill(buffer, {first, 2, 3});
      stream.download(pinned, buffer);
    }
    CHECK(own == std::vector(buffer.size(), Triple{first, 2, 3}));
  }
}

TEST_CASE("memory: a view of the application's is checked against its allocation") {
  const auto owner = gpu().upload(std::array{1, 2, 3});
  CHECK(gpu().view(owner.data() + 1, 2).download() == std::vector{2, 3});
  check_error(ErrorCode::bad_argument, {"can't view"}, [&] { (void)gpu().view(owner.data(), 1024 * mib); });
  std::array<int, 3> host{};
  check_error(ErrorCode::bad_argument, {"Device::upload"}, [&] { (void)gpu().view(host.data(), host.size()); });
  const auto ordered = Stream(gpu()).allocate<int>(3);
  CHECK_EQ(gpu().view(ordered.data() + 1, 2).size(), 2);
}

TEST_CASE("memory: running out gives the sizes, and leaves the GPU usable") {
  const Stream stream(gpu());
  constexpr std::size_t too_much = mib * mib / 2;
  check_error(ErrorCode::out_of_memory, {"512 GiB", "is free"}, [&] { (void)gpu().allocate<char>(too_much); });
  check_error(ErrorCode::out_of_memory, {"512 GiB", "is free"}, [&] { (void)stream.allocate<char>(too_much); });
  const auto buffer = stream.allocate<int>(2);
  stream.fill(buffer, 5);
  CHECK(buffer.download() == std::vector{5, 5});
}

}  // namespace
}  // namespace cukload::test
