// c = a + b, with a thread for each element. By default, 1,048,576 floats in 4096 blocks of 256.
//
// cukload: --block 256

__global__ void vadd(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}
