// The stand-in runs nothing, so these matter only for their signatures and resources.

#include <cuda_fp16.h>

struct Pair {
  int count;
  float weight;
};

template <class T>
__global__ void take(T value) {}

extern "C" __global__ void idle() {}
extern "C" __global__ void other() {}
extern "C" __global__ void __launch_bounds__(96) bounded() {}

extern "C" __global__ void one_kib_shared(int* out) {
  __shared__ volatile int fixed[256];
  fixed[threadIdx.x] = 1;
  __syncthreads();
  *out = fixed[0];
}

__device__ int status;
__device__ unsigned char level;
__device__ float table[4];
__device__ Pair pair;
__constant__ double scale;

namespace geo {
__device__ long long origin;
}
