// c = a x b for row-major matrices: a is m x k, b is k x n and c is m x n. The grid's x covers the n columns
// and its y the m rows. A block computes one tile of c, so another size takes both -D TILE=32 and --block 32,32.
//
// cukload: --block 16,16

#ifndef TILE
#define TILE 16
#endif

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];

  // Any other block would leave parts of the tiles unwritten, and give wrong sums without a word.
  if (blockDim.x != TILE || blockDim.y != TILE) __trap();

  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const long long column = blockIdx.x * TILE + x;
  const long long row = blockIdx.y * TILE + y;

  float sum = 0;
  for (long long start = 0; start < k; start += TILE) {
    // Threads past an edge still reach the barriers. The zeros that they store add nothing.
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0.0f;
    __syncthreads();
    for (int i = 0; i < TILE; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}
