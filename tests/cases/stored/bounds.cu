__device__ __forceinline__ float twice(float x) { return 2 * x; }

// It needs more registers than its bounds leave it.
__global__ void __launch_bounds__(1024, 2, 4) bounded(volatile float* data) {
  float held[48];
  for (int i = 0; i < 48; ++i) held[i] = data[i];
  for (int i = 0; i < 48; ++i) data[i] = twice(held[47 - i]);
}

__global__ void __cluster_dims__(2) clustered() {}
