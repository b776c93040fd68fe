// cukload: --block 32 --seed 1
#include "gain.h"

__device__ float offset;

__global__ void scale(float* data, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = data[i] * GAIN + offset;
}
