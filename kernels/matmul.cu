// c = a x b for row-major matrices: a is m x k, b is k x n and c is m x n. The grid's x covers the n columns
// and its y the m rows. A block computes one TILE x TILE tile of c, and each of its threads ROWS numbers of that.
// So another size takes both -D TILE=32 and --block 32,32. To find the fastest of 64 variants, give `cukload tune`
//
//   m=512 n=512 k=512 --vary TILE=8,16,24,32 --vary ROWS=1,2,4,8 --vary UNROLL=1,2,4,8
//   --block TILE,TILE/ROWS --grid 'cdiv(n,TILE),cdiv(m,TILE)'
//
// cukload: --block 16,16

#ifndef TILE
#define TILE 16
#endif
#ifndef ROWS
#define ROWS 1
#endif
#ifndef UNROLL
#define UNROLL TILE
#endif

static_assert(TILE % ROWS == 0, "ROWS must divide TILE");

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  constexpr int height = TILE / ROWS;
  constexpr int unroll = UNROLL;
  __shared__ float a_tile[TILE][TILE];
  __shared__ float b_tile[TILE][TILE];

  // Any other block would leave parts of the tiles unwritten, and give wrong sums without a word.
  if (blockDim.x != TILE || blockDim.y != height) __trap();

  const int x = threadIdx.x;
  const long long column = blockIdx.x * TILE + x;
  const long long top = blockIdx.y * TILE;

  float sums[ROWS] = {};
  for (long long start = 0; start < k; start += TILE) {
    // Threads past an edge still reach the barriers. The zeros that they store add nothing.
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
      const int y = threadIdx.y + r * height;
      a_tile[y][x] = top + y < m && start + x < k ? a[(top + y) * k + start + x] : 0.0f;
      b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0.0f;
    }
    __syncthreads();
#pragma unroll unroll
    for (int i = 0; i < TILE; ++i) {
#pragma unroll
      for (int r = 0; r < ROWS; ++r) sums[r] += a_tile[threadIdx.y + r * height][i] * b_tile[i][x];
    }
    __syncthreads();
  }
#pragma unroll
  for (int r = 0; r < ROWS; ++r) {
    const long long row = top + threadIdx.y + r * height;
    if (row < m && column < n) c[row * n + column] = sums[r];
  }
}
