// Kernels that show what a launch attribute did. Each wait has a deadline.

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// state[0]: the follower has started. [1]: the leader saw that. [2]: the leader's result. [3]: the follower's copy.
__global__ void leader(volatile int* state) {
  asm volatile("griddepcontrol.launch_dependents;");
  const unsigned long long deadline = nanoseconds() + 200'000'000;
  while (state[0] == 0 && nanoseconds() < deadline) continue;
  state[1] = state[0];
  state[2] = 42;
}

__global__ void follower(volatile int* state) {
  state[0] = 1;
  asm volatile("griddepcontrol.wait;" ::: "memory");
  state[3] = state[2];
}

// counts[0]: the blocks that have started. [1]: those running. [2]: the most that ran at once.
__global__ void linger(int* counts) {
  if (threadIdx.x == 0) {
    atomicAdd(&counts[0], 1);
    atomicMax(&counts[2], atomicAdd(&counts[1], 1) + 1);
    const unsigned long long deadline = nanoseconds() + 500'000;
    while (nanoseconds() < deadline) continue;
    atomicSub(&counts[1], 1);
  }
  __syncthreads();
}

__global__ void note_started(volatile int* counts) {
  if (threadIdx.x == 0) counts[3] = counts[0];
}

__global__ void cluster_size(int* blocks) { asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(*blocks)); }
