// out = in, with neighbouring threads 32 elements apart: each of a warp's 32 loads needs a sector of its own.
// copy_coalesced.cu makes the same copy in the best order.
//
// cukload: --block 256

constexpr int stride = 32;

__global__ void copy_strided(const float* in, float* out, int n) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= n) return;

  // The threads walk down the columns of a matrix that is `stride` wide. What fills no row is copied in order.
  const int rows = n / stride;
  const int i = thread < rows * stride ? thread % rows * stride + thread / rows : thread;
  out[i] = in[i];
}
