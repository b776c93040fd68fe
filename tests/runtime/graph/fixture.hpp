#pragma once

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "stand_in/stand_in.hpp"

#include <cuda.h>

#include <cstddef>
#include <vector>

namespace cukload::test {

/// Starts from a clean stand-in, and checks at the end that nothing leaked and that no call was a misuse.
struct LeakCheck {
  LeakCheck() { stand_in::reset(); }
  LeakCheck(const LeakCheck&) = delete;
  LeakCheck(LeakCheck&&) = delete;
  LeakCheck& operator=(const LeakCheck&) = delete;
  LeakCheck& operator=(LeakCheck&&) = delete;
  ~LeakCheck();
};

/// `add(int* x, int amount)` and `geo::take<Span>(Span)`, compiled once.
[[nodiscard]] const Image& graph_kernels();

struct Span {
  long long count;
  int* data;
};

/// In the stand-in, `add` adds to its first element.
struct WithStreams : LeakCheck {
  WithStreams();

  [[nodiscard]] Buffer<int> zero() const { return gpu.upload(std::vector{0}); }
  [[nodiscard]] static LaunchConfig on(StreamView target) { return {.grid = 1, .block = 1, .stream = target}; }
  [[nodiscard]] static int value_of(const Buffer<int>& buffer) { return buffer.download().at(0); }

  Device gpu;
  Kernel add = gpu.load(graph_kernels()).kernel("add");
  Stream stream{gpu};
  Stream side{gpu};
  Buffer<int> x = zero();
};

}  // namespace cukload::test
