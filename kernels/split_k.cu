// c = a x b for row-major matrices: a is m x k, b is k x n and c is m x n. When c is small and k is long, the tiles of
// c are too few to fill a GPU. So the first launch gives each of SPLITS parts of k its own blocks, and the second adds
// up their products. To find the best number of parts, give `cukload tune` --vary SPLITS=4,16,64.
//
// cukload: -k partial_products -D SPLITS=16 m=64 n=64 k=8K a=randn:mxk b=randn:kxn partial=empty:SPLITS*m*n
// cukload: --block 16,16 --grid cdiv(n,16),cdiv(m,16),SPLITS
// cukload: --then 'add_products c=empty:mxn --block 256 --grid cdiv(m*n,256)'

#ifndef SPLITS
#define SPLITS 16
#endif

constexpr int tile = 16;

__global__ void partial_products(const float* a, const float* b, float* partial, int m, int n, int k) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const long long row = blockIdx.y * tile + y;
  const long long column = blockIdx.x * tile + x;

  float sum = 0;
  for (long long start = blockIdx.z * tile; start < k; start += SPLITS * tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0.0f;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0.0f;
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) partial[(blockIdx.z * static_cast<long long>(m) + row) * n + column] = sum;
}

__global__ void add_products(const float* partial, float* c, int m, int n) {
  const long long count = static_cast<long long>(m) * n;
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sum = 0;
  for (int part = 0; part < SPLITS; ++part) sum += partial[part * count + i];
  c[i] = sum;
}
