// Kernels whose results are checked by expect_test.cpp.

__global__ void clear(float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 0;
}

__global__ void sum(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(out, in[i]);
}

// It needs a warp for each row, so a thread for each covers a thirty-second of them.
__global__ void copy_rows(const float* in, float* out, int rows, int columns) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  if (row >= rows) return;
  for (int column = threadIdx.x % 32; column < columns; column += 32) {
    out[row * columns + column] = in[row * columns + column];
  }
}
