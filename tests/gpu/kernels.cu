__device__ int runs;

__device__ unsigned long long now_ns() {
  unsigned long long time;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// Keeps work queued for long enough that a missing wait shows.
__global__ void slow_copy(const int* in, int* out, int milliseconds) {
  const unsigned long long end = now_ns() + milliseconds * 1000000ULL;
  while (now_ns() < end) {
  }
  *out = *static_cast<const volatile int*>(in);
}

__global__ void increment(int* value) {
  ++runs;
  ++*value;
}

__global__ void say(int number) { printf("thread %d says \"%d\"\n", threadIdx.x, number); }

__global__ void before_start(int* out) { out[-1] = 5; }

// An index that is known only at run time keeps `own` out of registers.
__global__ void uses_stack(int* out, int index) {
  __shared__ volatile int common[100];
  int own[64];
  for (int i = 0; i < 64; ++i) own[i] = out[i];
  own[threadIdx.x] += 1;
  common[threadIdx.x] = own[index];
  __syncthreads();
  *out = common[0];
}
