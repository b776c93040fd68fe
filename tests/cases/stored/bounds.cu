__device__ __forceinline__ float tenth(float x) { return 0.1 * x; }

__global__ void __launch_bounds__(128, 2, 4) bounded(float* data) { *data = tenth(*data); }

__global__ void __cluster_dims__(2) clustered() {}
