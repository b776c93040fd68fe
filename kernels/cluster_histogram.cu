// Adds to counts[v] how often v occurs in values[0..n), for each v below BINS. It needs sm_90 or later.
//
// The blocks of a cluster pool their shared memory: each holds one slice of the bins, and counts into the others'
// slices directly. Any grid, block and cluster will do, but a cluster too small for all the bins takes several passes.
//
// cukload: values=rand:n:0..16383 counts=zeros:16384 n=1M --grid 64 --block 256 --cluster 4

#ifndef BINS
#define BINS 16384
#endif

constexpr unsigned slice_bins = 4096;

__device__ void synchronize_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// Adds one to the copy of a shared variable that another block of the cluster has.
__device__ void increment_in_block(unsigned* variable, unsigned rank) {
  unsigned remote;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(remote)
      : "r"(unsigned(__cvta_generic_to_shared(variable))), "r"(rank));
  asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], 1;" ::"r"(remote) : "memory");
}

__global__ void cluster_histogram(const unsigned* values, unsigned* counts, int n) {
  __shared__ unsigned slice[slice_bins];

  unsigned rank, blocks;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(blocks));
  const unsigned pooled_bins = blocks * slice_bins;
  const long long stride = static_cast<long long>(gridDim.x) * blockDim.x;

  for (unsigned first = 0; first < BINS; first += pooled_bins) {
    for (unsigned bin = threadIdx.x; bin < slice_bins; bin += blockDim.x) slice[bin] = 0;
    synchronize_cluster();  // Every block has started, and cleared its slice.

    for (long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; i < n; i += stride) {
      const unsigned bin = values[i] - first;
      if (values[i] < BINS && bin < pooled_bins) increment_in_block(&slice[bin % slice_bins], bin / slice_bins);
    }
    synchronize_cluster();  // No block may read its slice, or exit, while another still counts into it.

    for (unsigned bin = threadIdx.x; bin < slice_bins; bin += blockDim.x) {
      if (slice[bin] != 0) atomicAdd(&counts[first + rank * slice_bins + bin], slice[bin]);
    }
  }
}
