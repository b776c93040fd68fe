// out = the transpose of in, a row-major matrix, through a tile in shared memory. The two kernels differ by one
// column of padding, and `cukload profile` shows what that is worth.
//
// cukload: in=rand:rows*columns out=zeros:rows*columns rows=2048 columns=2048
// cukload: --grid 'cdiv(columns,32),cdiv(rows,32)' --block 32,8
// cukload: -k transpose_padded

constexpr int tile_size = 32;

template <int Padding>
__device__ void transpose_tile(const float* in, float* out, int rows, int columns) {
  __shared__ float tile[tile_size][tile_size + Padding];
  const int first_row = blockIdx.y * tile_size;
  const int first_column = blockIdx.x * tile_size;
  const int x = threadIdx.x;

  for (int y = threadIdx.y; y < tile_size; y += blockDim.y) {
    if (first_row + y < rows && first_column + x < columns) {
      tile[y][x] = in[static_cast<long long>(first_row + y) * columns + first_column + x];
    }
  }
  __syncthreads();
  for (int y = threadIdx.y; y < tile_size; y += blockDim.y) {
    if (first_column + y < columns && first_row + x < rows) {
      out[static_cast<long long>(first_column + y) * rows + first_row + x] = tile[x][y];
    }
  }
}

// A column of the tile lies in one of the 32 banks, so a warp reads it in 32 turns.
__global__ void transpose_conflicted(const float* in, float* out, int rows, int columns) {
  transpose_tile<0>(in, out, rows, columns);
}

// Each row starts one bank further on, so a warp reads a column at once.
__global__ void transpose_padded(const float* in, float* out, int rows, int columns) {
  transpose_tile<1>(in, out, rows, columns);
}
