// out = in, with neighbouring threads on neighbouring elements: a warp's 32 loads fall in four 32-byte sectors.
// copy_strided.cu makes the same copy in a bad order.
//
// cukload: --block 256

__global__ void copy_coalesced(const float* in, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i];
}
