// One kernel or variable for each fact that an image records.
#include <cstdio>

__device__ int counter;
__device__ float table[4][2] = {{1, 2}};
__constant__ int step = 3;
__managed__ long long shared_total;
static __device__ int file_counter;
namespace geo {
__constant__ double origin[3];
}

struct alignas(16) Span {
  long long lo, hi;
};
struct Huge {
  int words[2000];
};

extern "C" __global__ void width(char tag, Span s, long long* out, short bias) { *out = s.hi - s.lo + tag + bias; }
__global__ void typed(const float* __restrict__ in, float4* out, uchar3 colour, bool flag, double scale, long count) {
  out->x = flag ? static_cast<float>(*in * scale) : static_cast<float>(count + colour.x);
}
__global__ void huge(char tag, Huge block, int* out) { *out = block.words[tag]; }
__global__ void __launch_bounds__(128) bounded() { shared_total = counter + step + file_counter++ + geo::origin[1]; }

__global__ void tiled(int* out) {
  __shared__ volatile int tile[256];
  tile[threadIdx.x] = 1;
  *out = tile[*out];
}
__global__ void pooled(int* out) {
  extern __shared__ volatile int pool[];
  static int calls;
  *out = pool[*out] + calls++;
}
__global__ void stacked(int* out) {
  volatile int scratch[64];
  scratch[*out] = 1;
  printf("%d\n", scratch[3]);
}

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2, 1, 1) clustered(float* out) { *out = table[1][1]; }
#endif

template <class... Values>
__global__ void pack(Values...) {}
template __global__ void pack<int, float*>(int, float*);
template __global__ void pack<>();
__global__ void apply(int (*function)(int, float), int* out) { *out = function != nullptr; }
