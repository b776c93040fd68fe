// Does nothing for a known time, to check a timer against.
//
// cukload: nanoseconds=50000 cycles_per_ns=0 --grid 1 --block 1

__device__ long long global_time() {
  long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// On some GPUs the global timer moves only once a microsecond. Given the SM's clock rate, it counts cycles instead.
__global__ void spin(long long nanoseconds, float cycles_per_ns) {
  // Both are read first, so that fetching the parameters is a part of the known time.
  const long long first_time = global_time();
  const long long first_cycle = clock64();
  if (cycles_per_ns > 0) {
    const auto cycles = static_cast<long long>(static_cast<float>(nanoseconds) * cycles_per_ns);
    while (clock64() - first_cycle < cycles) {
    }
  } else {
    while (global_time() - first_time < nanoseconds) {
    }
  }
}
