#pragma once

#include "runtime/fixture.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace cukload::test {

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = kib * kib;

/// Checks at the end that nothing is left pinned either.
struct WithNothingPinned : WithStandIn {
  WithNothingPinned() = default;
  WithNothingPinned(const WithNothingPinned&) = delete;
  WithNothingPinned(WithNothingPinned&&) = delete;
  WithNothingPinned& operator=(const WithNothingPinned&) = delete;
  WithNothingPinned& operator=(WithNothingPinned&&) = delete;
  ~WithNothingPinned() {
    const stand_in::Live live = stand_in::live();
    CHECK_EQ(live.pinned_bytes, 0);
    CHECK_EQ(live.registered_bytes, 0);
    CHECK_EQ(live.events, 0);
    CHECK_EQ(live.streams, 0);
  }
};

struct WithStream : WithNothingPinned {
  Device gpu;
  Stream stream{gpu};
};

/// Runs `work` while the stream is being captured, as an application would do it. False if that spoilt the capture.
template <class Work>
[[nodiscard]] bool survives_capture(const Device& gpu, const Stream& stream, const Work& work) {
  cuCtxPushCurrent(gpu.native());
  REQUIRE_EQ(cuStreamBeginCapture(stream.native(), CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  work();
  CUgraph graph = nullptr;
  const bool survived = cuStreamEndCapture(stream.native(), &graph) == CUDA_SUCCESS;
  if (survived) cuGraphDestroy(graph);
  CUcontext popped = nullptr;
  cuCtxPopCurrent(&popped);
  return survived;
}

[[nodiscard]] inline std::vector<int> counting(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

}  // namespace cukload::test
