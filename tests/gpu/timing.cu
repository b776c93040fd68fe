#include <cstdio>

__global__ void increment(int* value) { ++*value; }

__global__ void print_once(int* printed) {
  if (atomicExch(printed, 1) == 0) printf("a timed kernel printed\n");
}

// Follows 64 dependent loads, and adds the cycles that they took. `zeros` holds 64 x 1024 of them.
__global__ void chase(const int* zeros, long long* cycles) {
  const long long start = clock64();
  int at = 0;
  for (int step = 0; step < 64; ++step) at += 1024 + __ldcg(zeros + at);
  if (at == 64 * 1024) *cycles += clock64() - start;
}
