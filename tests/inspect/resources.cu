// Kernels that use each resource. Their PTX assembles for every target from sm_75 on.

/// Keeps `count` values alive at once.
template <class T, int count>
__device__ __forceinline__ void churn(T* data, int n) {
  T values[count];
#pragma unroll
  for (int i = 0; i < count; ++i) values[i] = data[i * n];
#pragma unroll 1
  for (int round = 0; round < n; ++round) {
#pragma unroll
    for (int i = 0; i < count; ++i) values[i] = values[i] * values[(i + 7) % count] + data[round];
  }
#pragma unroll
  for (int i = 0; i < count; ++i) data[i * n] = values[i];
}

extern "C" __global__ void empty() {}

extern "C" __global__ void __launch_bounds__(1024, 1) spilling(double* data, int n) {
  churn<double, 34>(data + threadIdx.x, n);
}

__device__ __noinline__ void hungry(float* data, int n) { churn<float, 72>(data, n); }

extern "C" __global__ void __launch_bounds__(1024, 1) spilling_callee(float* data, int n) {
  hungry(data + threadIdx.x, n);
}

extern "C" __global__ void local_array(float* data, int n) {
  float values[64];
#pragma unroll 1
  for (int i = 0; i < n; ++i) values[i] = data[i];
  data[0] = values[n / 2];
}

struct alignas(16) Box {
  float corners[6];
};

extern "C" __global__ void tiled(char flag, Box box, short index, double* out) {
  __shared__ float tile[300];
  tile[threadIdx.x] = box.corners[1] + flag;
  asm volatile("bar.sync 5;" ::: "memory");
  *out = tile[index] * 1.234567890123;
}
