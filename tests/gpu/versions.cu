// Versions of a softmax and of a matrix product that should agree, and one of each that is wrong.

#include <cuda_fp16.h>

__global__ void softmax_by_thread(float* out, const float* in, int rows, int width) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int i = 0; i < width; ++i) sum += expf(in[row * width + i]);
  for (int i = 0; i < width; ++i) out[row * width + i] = expf(in[row * width + i]) / sum;
}

// A warp for each row. With a Reach below 16, the sum misses some lanes.
template <int Reach>
__global__ void softmax_by_warp(int width, const float* in, float* out) {
  const int start = blockIdx.x * width;
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += 32) sum += expf(in[start + i]);
  for (int lanes = Reach; lanes > 0; lanes /= 2) sum += __shfl_xor_sync(~0U, sum, lanes);
  for (int i = threadIdx.x; i < width; i += 32) out[start + i] = expf(in[start + i]) / sum;
}

template <class T>
__global__ void product(T* c, const T* a, const T* b, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += float(a[row * n + k]) * float(b[k * n + column]);
  c[row * n + column] = T(sum);
}

template <int Tile, int Skipped>
__global__ void tiled_product(float* result, const float* left, const float* right, int size) {
  __shared__ float tiles[2][Tile][Tile];
  const int row = blockIdx.y * Tile + threadIdx.y;
  const int column = blockIdx.x * Tile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < size - Skipped * Tile; start += Tile) {
    tiles[0][threadIdx.y][threadIdx.x] = left[row * size + start + threadIdx.x];
    tiles[1][threadIdx.y][threadIdx.x] = right[(start + threadIdx.y) * size + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k) sum += tiles[0][threadIdx.y][k] * tiles[1][k][threadIdx.x];
    __syncthreads();
  }
  result[row * size + column] = sum;
}
