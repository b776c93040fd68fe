// y[i] = x[0] + ... + x[i], in three launches. The first scans each block's part of x, the second scans the blocks'
// totals, and the third adds to each part the total of the parts before it.
//
// cukload: -k scan_blocks n=1M x=rand:n:0..9 y=empty:n totals=empty:cdiv(n,1024) --block 1024 --grid cdiv(n,1024)
// cukload: --then 'scan_totals count=cdiv(n,1024) --block 1024 --grid 1'
// cukload: --then 'add_offsets --block 1024 --grid cdiv(n,1024)'

constexpr int warp_size = 32;

__device__ int scan_warp(int value) {
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const int before = __shfl_up_sync(~0U, value, distance);
    if (threadIdx.x % warp_size >= distance) value += before;
  }
  return value;
}

// The sum of the values of this thread and of those before it. Every thread of a block of whole warps must call it.
__device__ int scan_block(int value) {
  __shared__ int warp_totals[warp_size];
  const unsigned warp = threadIdx.x / warp_size;
  value = scan_warp(value);
  if (threadIdx.x % warp_size == warp_size - 1) warp_totals[warp] = value;
  __syncthreads();
  if (warp == 0)
    warp_totals[threadIdx.x] = scan_warp(threadIdx.x < blockDim.x / warp_size ? warp_totals[threadIdx.x] : 0);
  __syncthreads();
  return warp == 0 ? value : value + warp_totals[warp - 1];
}

__global__ void scan_blocks(const int* x, int* y, int* totals, int n) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  const int sum = scan_block(i < n ? x[i] : 0);
  if (i < n) y[i] = sum;
  if (threadIdx.x == blockDim.x - 1) totals[blockIdx.x] = sum;
}

// One block scans all the totals in place, a block's width at a time.
__global__ void scan_totals(int* totals, int count) {
  __shared__ int carried;
  int before = 0;
  for (int start = 0; start < count; start += blockDim.x) {
    const int i = start + threadIdx.x;
    const int sum = before + scan_block(i < count ? totals[i] : 0);
    if (i < count) totals[i] = sum;
    if (threadIdx.x == blockDim.x - 1) carried = sum;
    __syncthreads();
    before = carried;
  }
}

__global__ void add_offsets(const int* totals, int* y, int n) {
  const long long i = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < n && blockIdx.x > 0) y[i] += totals[blockIdx.x - 1];
}
