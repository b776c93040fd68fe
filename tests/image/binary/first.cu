// Built as machine code and as PTX. second.cu has a `twin` and a `shared_name` of its own.

#include <cstdlib>

__device__ int first_step = 1;
static __device__ int shared_name = 10;

__global__ void first(int* out) { *out = first_step; }
static __global__ void twin(int* out) { *out = shared_name++; }

// Whatever ran any of this file's host code would die of it.
[[gnu::constructor]] static void never_run() {
  twin<<<1, 1>>>(nullptr);
  std::abort();
}
