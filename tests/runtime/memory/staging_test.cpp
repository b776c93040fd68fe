#include "runtime/memory/context_memory.hpp"
#include "runtime/memory/fixture.hpp"
#include "support/access.hpp"

namespace cukload::test {
namespace {

detail::StagingSettings& settings_of(const Device& gpu) {
  return detail::Access::context(gpu)->memory().stager().settings();
}

/// Stages copies that are small enough for a quick test, on any number of cores.
struct WithStaging : WithStream {
  WithStaging() {
    settings_of(gpu) = {.threads = 3,
                        .upload_threshold = 64 * kib,
                        .download_threshold = 64 * kib,
                        .chunk_bytes = 8 * kib,
                        .smallest_piece = 4 * kib,
                        .traffic_per_pinned_byte = 1};
  }

  std::vector<int> values = counting(50'001);
  Buffer<int> buffer = gpu.allocate<int>(values.size());
};

TEST_CASE_FIXTURE(WithStaging, "every kind of large pageable copy is staged, and whole") {
  std::vector<int> back(values.size());
  SUBCASE("a new buffer") { buffer = gpu.upload(values); }
  SUBCASE("a buffer") { buffer.upload(values); }
  SUBCASE("a stream") { stream.upload(buffer, values); }
  CHECK_GT(count_calls("cuMemcpyHtoDAsync"), 20);
  CHECK(buffer.download() == values);
  stream.download(std::span(back).subspan(1), buffer.view(1));
  CHECK(back == values);
  CHECK_GT(count_calls("cuMemcpyDtoHAsync"), 40);
  CHECK_EQ(PinnedPool::of(gpu).usage().held_bytes, 0);
}

TEST_CASE_FIXTURE(WithStaging, "staged copies keep their stream's order") {
  stream.fill(buffer, -1);
  stream.upload(buffer, values);
  stream.fill(buffer.view(9, 1), -2);
  std::vector<int> back(values.size());
  stream.download(back, buffer);
  values[9] = -2;
  CHECK(back == values);
}

TEST_CASE_FIXTURE(WithStaging, "the driver copies what is small or pinned, and everything when the pool is full") {
  SUBCASE("small") { stream.upload(buffer, std::span(values).first(100)); }
  SUBCASE("pinned") {
    const Pinned pinned(gpu, values);
    buffer.upload(values);
  }
  SUBCASE("full") {
    const PinnedPool pool = PinnedPool::of(gpu);
    const auto all = pool.allocate<char>(pool.usage().max_bytes);
    stream.upload(buffer, values);
  }
  SUBCASE("nothing can be pinned") {
    stand_in::set_pinnable_memory(0);
    stream.upload(buffer, values);
  }
  CHECK_EQ(count_calls("cuMemcpyHtoDAsync") + count_calls("cuMemcpyHtoD") + count_calls("cuMemcpyBatchAsync"), 1);
  CHECK(buffer.view(0, 100).download() == counting(100));
}

TEST_CASE_FIXTURE(WithStaging, "a staged copy that fails says so, and the next one works") {
  stand_in::fail_next("cuMemcpyHtoDAsync", CUDA_ERROR_INVALID_VALUE, 5);
  check_error(ErrorCode::driver, {"staged copy"}, [&] { stream.upload(buffer, values); });
  CHECK_EQ(stand_in::queued(stream.native()), 0);
  stream.upload(buffer, values);
  CHECK(buffer.download() == values);
}

TEST_CASE_FIXTURE(WithStaging, "a new buffer is staged beside a capture") {
  CHECK(survives_capture(gpu, stream, [&] { buffer = gpu.upload(values); }));
  CHECK(buffer.download() == values);
}

TEST_CASE_FIXTURE(WithStream, "staging memory grows with the traffic") {
  settings_of(gpu).threads = 12;
  const std::vector<char> bytes(16 * mib);
  const auto buffer = gpu.upload(bytes);
  CHECK_EQ(stand_in::live().pinned_bytes, 0);
  for (int i = 1; i < 12; ++i) buffer.upload(bytes);
  CHECK_EQ(stand_in::live().pinned_bytes, 12 * mib);
}

}  // namespace
}  // namespace cukload::test
