// Launches through the CUDA runtime. It uses the context that is current, so it shares the caller's buffers.

#include "vadd.cu"

extern "C" int launch_batch(const float* a, const float* b, float* c, int n, int launches) {
  for (int i = 0; i < launches; ++i) vadd<<<1, n>>>(a, b, c, n);
  return cudaGetLastError();
}
