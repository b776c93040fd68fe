// Small, and with one of each thing that an image can describe.
#include <cstdio>

struct Pair {
  long long count;
  float scale;
};

__constant__ float table[4] = {1, 2, 3, 4};
__managed__ int shared_with_host;

__device__ __noinline__ float looked_up(int index) { return table[index]; }

namespace geo {
template <class T, int N>
__global__ void __launch_bounds__(128, 2) fill(T* out, Pair pair) {
  __shared__ T tile[N];
  tile[threadIdx.x] = looked_up(shared_with_host);
  __syncthreads();
  *out = tile[pair.count];
}
template __global__ void fill<float, 7>(float*, Pair);
}  // namespace geo

__global__ void __cluster_dims__(2, 1, 1) twin(const float4*, void (*)(int)) {}
__global__ void twin(char letter) { printf("%c", letter); }
