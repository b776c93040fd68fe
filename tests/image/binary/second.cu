// Built as PTX alone, and as relocatable code.

__device__ int second_step = 2;
static __device__ int shared_name = 20;

__global__ void second(int* out) { *out = second_step; }
static __global__ void twin(int* out) { *out = shared_name++; }

int main() { twin<<<1, 1>>>(nullptr); }
