// Spreads heat round a ring of n cells: in each round, a cell becomes the mean of its two neighbours.
//
// A round reads what other blocks wrote in the one before, so the whole grid synchronises, and one launch does
// the work of many. That takes a cooperative launch; with no --grid, it has as many blocks as the GPU runs at once.
//
// cukload: rounds=8 --block 256 --cooperative

#include <cooperative_groups.h>

__global__ void grid_diffuse(float* heat, float* spare, int n, int rounds) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const long long first = grid.thread_rank();
  const long long stride = grid.num_threads();

  for (int round = 0; round < rounds; ++round) {
    for (long long i = first; i < n; i += stride) {
      spare[i] = 0.5f * (heat[i > 0 ? i - 1 : n - 1] + heat[i + 1 < n ? i + 1 : 0]);
    }
    grid.sync();
    for (long long i = first; i < n; i += stride) heat[i] = spare[i];
    grid.sync();
  }
}
