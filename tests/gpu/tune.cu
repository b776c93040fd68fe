// y += 2x in variants, of which some are planted. It changes its input, so a check needs that restored.

enum Mode { slow, wrong, fault, fast, hang, broken, overrun, middling };

__device__ void spin(unsigned long long nanoseconds) {
  unsigned long long start, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
  do {
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - start < nanoseconds);
}

template <Mode MODE>
__device__ void axpy(const float* x, float* y, int n) {
  static_assert(MODE != broken, "planted");
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (MODE == fault) __trap();
  // The hang ends by itself, so that the GPU is free again even if nothing kills it.
  if (i == 0) spin(MODE == hang ? 4'000'000'000 : MODE == slow ? 400'000 : MODE == middling ? 200'000 : 0);
  if (i < n) y[i] += (MODE == wrong ? 3 : 2) * x[i];
  if (MODE == overrun && i == 0) y[n] = 1;
}

#ifdef PLANT
__global__ void planted(const float* x, float* y, int n) { axpy<PLANT>(x, y, n); }
#endif

__global__ void plain(const float* x, float* y, int n) { axpy<fast>(x, y, n); }

template <int EACH>
__global__ void several(const float* x, float* y, int n) {
  for (int j = 0; j < EACH; ++j) {
    const int i = (blockIdx.x * EACH + j) * blockDim.x + threadIdx.x;
    if (i < n) y[i] += 2 * x[i];
  }
}
