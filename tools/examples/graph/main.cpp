// Records two branches and their sum as a graph, replays it with a new argument each time, and prints it as DOT:
//
//   build/examples/graph | dot -Tsvg > graph.svg

#include <cukload/cukload.hpp>

#include <algorithm>
#include <exception>
#include <iostream>
#include <numeric>

namespace {

constexpr const char* kernels = R"(
__global__ void scale(int* out, const int* in, int factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * factor;
}

__global__ void add(int* sum, const int* in, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] += in[i];
}
)";

int run() {
  constexpr int n = 10'000;
  const cukload::Device gpu;
  const auto module = gpu.load(cukload::Source::text("graph.cu", kernels));
  const auto scale = module.kernel("scale");
  const auto add = module.kernel("add");

  const cukload::PinnedPool pool(gpu);
  const auto request = pool.allocate<int>(n);
  const auto reply = pool.allocate<int>(n);
  const auto in = gpu.allocate<int>(n);
  const auto left = gpu.allocate<int>(n);
  const auto right = gpu.allocate<int>(n);

  const cukload::Stream stream(gpu);
  const cukload::Stream side(gpu);
  const auto graph = cukload::Graph::record(stream, [&] {
    stream.upload(in, request);
    side.wait(stream);
    scale.launch(cukload::cover(n, {.stream = stream}), left, in, 1, n);
    scale.launch(cukload::cover(n, {.stream = side}), right, in, 100, n);
    stream.wait(side);
    add.launch(cukload::cover(n, {.stream = stream}), left, right, n);
    stream.download(reply, left);
  });

  for (int factor = 1; factor <= 5; ++factor) {
    std::iota(request.begin(), request.end(), factor);
    graph.update(0, cukload::cover(n), left, in, factor, n);
    graph.launch(stream);
    stream.synchronize();
    if (!std::ranges::equal(request, reply, [&](int asked, int got) { return got == asked * (factor + 100); })) {
      std::cerr << "replay " << factor << " differs from the CPU\n";
      return 1;
    }
  }
  std::cout << graph.dot();
  std::cerr << graph.costs() << "5 replays match the CPU\n";
  return 0;
}

}  // namespace

int main() {
  constexpr int skipped = 77;
  try {
    return run();
  } catch (const cukload::Error& error) {
    std::cerr << error.what() << '\n';
    return error.code() == cukload::ErrorCode::unavailable ? skipped : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
