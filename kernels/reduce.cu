// Adds the sum of in[0..n) to out[0]. Any grid will do, and any block of at most `Block` threads.
//
// cukload: -k 'reduce_sum<float, 256>' --block 256

template <class T, int Block>
__global__ void __launch_bounds__(Block) reduce_sum(const T* in, T* out, int n) {
  static_assert(Block > 0 && (Block & (Block - 1)) == 0, "Block must be a power of two");
  __shared__ T partial[Block];

  const unsigned thread = threadIdx.x;
  const long long stride = static_cast<long long>(gridDim.x) * blockDim.x;
  T sum = 0;
  for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + thread; i < n; i += stride) sum += in[i];
  partial[thread] = sum;
  __syncthreads();

  for (unsigned half = Block / 2; half > 0; half /= 2) {
    if (thread < half && thread + half < blockDim.x) partial[thread] += partial[thread + half];
    __syncthreads();
  }
  if (thread == 0) atomicAdd(out, partial[0]);
}
