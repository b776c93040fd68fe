#include "power.cuh"

__global__ void powers(int* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = raised<EXPONENT>(i);
}
