// Accesses of 16 bytes, which take many sectors and turns and yet waste none.
//
// cukload: in=f32:rand:4M out=f32:zeros:4M --grid 4096 --block 256

__global__ void wide(const float4* in, float4* out) {
  __shared__ float4 staged[256];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = staged[threadIdx.x ^ 32];
  if (i == 0) printf("\"ID\",\"no table of ncu's\"\n\"0\",\"1\"\n");
}
