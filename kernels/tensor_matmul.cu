// c = a x b on the tensor cores of sm_80 and later, with half inputs and float sums. The matrices are row-major:
// a is m x k, b is k x n and c is m x n. Any sizes and any grid will do; a block has 128 threads.
//
// cukload: --grid 264 --block 128

#include <cuda_fp16.h>

constexpr int threads = 128;
constexpr int side = 64;  // A block's tile of c. Each of its four warps has a 32 x 32 quarter.
constexpr int depth = 32;
constexpr int padding = 8;  // Puts the eight rows that ldmatrix reads together into different banks.

// Copies a tile of a matrix, with zeros for what lies past its edges.
template <int Rows, int Pitch>
__device__ void copy_tile(__half (&tile)[Rows][Pitch], const __half* matrix, long long rows, long long columns,
                          long long top, long long left) {
  constexpr int width = Pitch - padding;
  for (int i = threadIdx.x; i < Rows * width; i += threads) {
    const long long row = top + i / width;
    const long long column = left + i % width;
    tile[i / width][i % width] = row < rows && column < columns ? matrix[row * columns + column] : __float2half(0);
  }
}

// A 16 x 16 piece of a tile, spread over a warp. Each lane names one row of eight numbers to load.
struct Fragment {
  unsigned part[4];
};

__device__ Fragment load(const __half* row) {
  Fragment f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.part[0]), "=r"(f.part[1]), "=r"(f.part[2]), "=r"(f.part[3])
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
  return f;
}

__device__ Fragment load_transposed(const __half* row) {
  Fragment f;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.part[0]), "=r"(f.part[1]), "=r"(f.part[2]), "=r"(f.part[3])
               : "r"(unsigned(__cvta_generic_to_shared(row)))
               : "memory");
  return f;
}

// Adds the product of a and the left (0) or right (1) half of b to 16 x 8 sums.
__device__ void multiply_add(float (&sums)[4], const Fragment& a, const Fragment& b, int right) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.part[0]), "r"(a.part[1]), "r"(a.part[2]), "r"(a.part[3]), "r"(b.part[2 * right]),
        "r"(b.part[2 * right + 1]));
}

__global__ void __launch_bounds__(threads)
    tensor_matmul(const __half* a, const __half* b, float* c, int m, int n, int k) {
  __shared__ __align__(16) __half a_tile[side][depth + padding];
  __shared__ __align__(16) __half b_tile[depth][side + padding];

  if (blockDim.x != threads) __trap();
  if (m <= 0 || n <= 0) return;

  const int lane = threadIdx.x % 32;
  const int warp_top = threadIdx.x / 64 * 32;
  const int warp_left = threadIdx.x / 32 % 2 * 32;
  const long long across = (n - 1) / side + 1;
  const long long count = across * ((m - 1) / side + 1);

  for (long long index = blockIdx.x; index < count; index += gridDim.x) {
    const long long top = index / across * side;
    const long long left = index % across * side;
    float sums[2][4][4] = {};

    for (long long start = 0; start < k; start += depth) {
      copy_tile(a_tile, a, m, k, top, start);
      copy_tile(b_tile, b, k, n, start, left);
      __syncthreads();
#pragma unroll
      for (int step = 0; step < depth; step += 16) {
        Fragment as[2], bs[2];
#pragma unroll
        for (int i = 0; i < 2; ++i) {
          as[i] = load(&a_tile[warp_top + 16 * i + lane % 16][step + lane / 16 * 8]);
          bs[i] = load_transposed(&b_tile[step + lane % 16][warp_left + 16 * i + lane / 16 * 8]);
        }
#pragma unroll
        for (int i = 0; i < 8; ++i) multiply_add(sums[i / 4][i % 4], as[i / 4], bs[i % 4 / 2], i % 2);
      }
      __syncthreads();
    }

    // Of each 16 x 8 sums, a lane holds two neighbours in one row, and the two that lie eight rows below them.
#pragma unroll
    for (int i = 0; i < 32; ++i) {
      const int down = i / 16, along = i / 4 % 4, held = i % 4;
      const long long row = top + warp_top + 16 * down + held / 2 * 8 + lane / 4;
      const long long column = left + warp_left + 8 * along + lane % 4 * 2 + held % 2;
      if (row < m && column < n) c[row * n + column] = sums[down][along][held];
    }
  }
}
