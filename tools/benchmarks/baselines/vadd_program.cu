// What `cukload run kernels/vadd.cu` does, as an ordinary CUDA program that wastes no time:
// its random numbers are cheap, it moves only what it must, and it leaves the freeing to its exit.

#include "vadd.cu"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int n = 1 << 20;
constexpr int block = 256;
constexpr std::size_t bytes = n * sizeof(float);

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

float* allocate() {
  float* buffer = nullptr;
  check(cudaMalloc(&buffer, bytes));
  return buffer;
}

/// Values in [0, 1), from the high bits of a linear congruential generator.
float* upload_random(std::vector<float>& staging, std::uint32_t state) {
  for (float& value : staging) {
    state = state * 1664525U + 1013904223U;
    value = static_cast<float>(state >> 8) * 0x1p-24F;
  }
  float* buffer = allocate();
  check(cudaMemcpy(buffer, staging.data(), bytes, cudaMemcpyHostToDevice));
  return buffer;
}

}  // namespace

int main() {
  std::vector<float> host(n);
  const float* a = upload_random(host, 1);
  const float* b = upload_random(host, 2);
  float* c = allocate();

  vadd<<<n / block, block>>>(a, b, c, n);
  check(cudaGetLastError());
  check(cudaMemcpy(host.data(), c, bytes, cudaMemcpyDeviceToHost));

  float low = host[0];
  float high = host[0];
  for (const float value : host) {
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  std::printf("c = %g %g %g %g ...  min %g  max %g\n", host[0], host[1], host[2], host[3], low, high);
}
