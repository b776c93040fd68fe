// NVRTC has no <algorithm>: this one is cukload's stand-in.
#include <algorithm>

__global__ void clamp_below(int* values, int least, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) values[i] = std::max(values[i], least);
}
