// Kernels whose first launch has a hidden cost. Each counts its runs, so that a warm-up that ran one would show.

#include <cassert>
#include <cstdio>

extern "C" __global__ void plain(int* runs, int) { ++*runs; }

extern "C" __global__ void prints(int* runs, int) {
  ++*runs;
  printf("%.0d", 0);
}

extern "C" __global__ void asserts(int* runs, int index) {
  ++*runs;
  assert(index >= 0);
}

extern "C" __global__ void allocates(int* runs, int) {
  volatile int* count = static_cast<int*>(malloc(sizeof(int)));
  *count = *runs;
  *runs = *count + 1;
  free(const_cast<int*>(count));
}

extern "C" __global__ void deep(int* runs, int index) {
  volatile int frame[8192];
  frame[index] = *runs;
  *runs = frame[index & 4095] + 1;
}

extern "C" __global__ void spin(long long nanoseconds) {
  const auto now = [] {
    long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const long long start = now(); now() - start < nanoseconds;) {
  }
}
