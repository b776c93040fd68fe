// A program on the CUDA runtime that adds one kernel through cukload. Both use the device's primary context, so the
// kernel takes the runtime's stream and its cudaMalloc memory as they are, and cudaMemcpyAsync takes a cukload buffer.

#include <cukload/cukload.hpp>

#include <cuda_runtime_api.h>

#include <cstddef>
#include <exception>
#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace {

constexpr const char* kernels = R"(
__global__ void scale(int* out, const int* in, int factor, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] * factor;
}
)";

void check(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

auto make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>(stream, cudaStreamDestroy);
}

auto allocate_ints(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return std::unique_ptr<int, decltype(&cudaFree)>(static_cast<int*>(memory), cudaFree);
}

int run() {
  constexpr std::size_t n = 100'000;
  constexpr std::size_t bytes = n * sizeof(int);
  std::vector<int> inputs(n);
  std::iota(inputs.begin(), inputs.end(), 1);

  const cukload::Device gpu;
  const auto scale = gpu.load(cukload::Source::text("scale.cu", kernels)).kernel("scale");
  const auto buffer = gpu.allocate<int>(n);

  check(cudaSetDevice(0));
  const auto stream = make_stream();
  const auto memory = allocate_ints(bytes);

  // One stream keeps the runtime's copies and cukload's launches in order.
  std::vector<int> tripled(n);
  check(cudaMemcpyAsync(memory.get(), inputs.data(), bytes, cudaMemcpyHostToDevice, stream.get()));
  scale.launch(cukload::cover(n, {.stream = stream.get()}), buffer, memory.get(), 3, n);
  scale.launch(cukload::cover(n, {.stream = stream.get()}), memory.get(), buffer, 5, n);
  check(cudaMemcpyAsync(tripled.data(), buffer.data(), bytes, cudaMemcpyDeviceToHost, stream.get()));
  check(cudaStreamSynchronize(stream.get()));

  // A view gives the runtime's memory a buffer's calls, and leaves it to the runtime to free.
  const std::vector<int> results = gpu.view(memory.get(), n).download();

  for (std::size_t i = 0; i < n; ++i) {
    if (tripled[i] == 3 * inputs[i] && results[i] == 15 * inputs[i]) continue;
    std::cerr << "result " << i << " differs from the CPU\n";
    return 1;
  }
  std::cout << "all " << n << " results match the CPU\n";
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
