// Launches for `capture`, each of which reaches memory in another way.

#include <cooperative_groups.h>
#include <cuda.h>

#include <numeric>
#include <vector>

struct Node {
  Node* next;
  int value;
};

__constant__ int factor;
__device__ int total;

__global__ void by_table(int** rows) { rows[blockIdx.x][threadIdx.x] += 1; }
__global__ void by_list(const Node* node, int* out) {
  for (; node != nullptr; node = node->next) *out += node->value;
}
__global__ void by_globals(const int* x) { atomicAdd(&total, factor * x[threadIdx.x]); }
__global__ void by_address(const int* in, int* out) { out[0] += in[0]; }
__global__ void by_managed(int* x) { x[threadIdx.x] += 2; }
__global__ void by_large_shared(int* x) {
  extern __shared__ int shared[];
  shared[15000 + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = shared[15031 - threadIdx.x];
}
__global__ void by_whole_grid(int* x) {
  const int other = x[gridDim.x - 1 - blockIdx.x];
  cooperative_groups::this_grid().sync();
  x[blockIdx.x] = other;
}
#if __CUDA_ARCH__ >= 900 || !defined(__CUDA_ARCH__)
__global__ void by_cluster(int* x) { x[blockIdx.x] = 1000 + cooperative_groups::this_cluster().block_rank(); }
__global__ void by_tensor_map(const __grid_constant__ CUtensorMap map) {
  __shared__ alignas(128) int tile[32];
  for (int i = 0; i < 32; ++i) tile[i] = 1000 + i;
  asm volatile("fence.proxy.async;");
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {32}], [%1];" ::"l"(&map),
               "r"(static_cast<unsigned>(__cvta_generic_to_shared(tile)))
               : "memory");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
}
#endif
__global__ void with_pinned(int* x) { x[0] += 1; }
__global__ void with_texture(cudaTextureObject_t texture, int* x) { x[0] = tex1Dfetch<int>(texture, 5); }
__global__ void with_graph(int* x) { x[0] += 1; }
__global__ void with_own_global(int* x) { x[0] += 1; }

template <class T>
T* on_gpu(const std::vector<T>& values, size_t bytes = 4 << 20) {
  T* copy;
  cudaMalloc(&copy, bytes);
  cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return copy;
}

int main() {
  std::vector<int> numbers(256);
  std::iota(numbers.begin(), numbers.end(), 0);
  int* x = on_gpu(numbers);
  by_table<<<2, 32>>>(on_gpu<int*>({on_gpu(numbers), on_gpu(numbers)}));
  by_list<<<1, 1>>>(on_gpu<Node>({{on_gpu<Node>({{nullptr, 5}}), 7}}), x);
  cudaMemcpyToSymbol(factor, &numbers[3], sizeof(int));
  for (int i = 0; i < 3; ++i) by_globals<<<1, 32>>>(x);
  void* global;
  cudaGetSymbolAddress(&global, total);
  by_address<<<1, 1>>>(static_cast<int*>(global), x);
  with_own_global<<<1, 1>>>(static_cast<int*>(global));
  int* managed;
  cudaMallocManaged(&managed, 4096);
  by_managed<<<1, 32>>>(managed);
  cudaFuncSetAttribute(by_large_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 64000);
  by_large_shared<<<1, 32, 64000>>>(x);
  void* arguments[] = {&x};
  cudaLaunchCooperativeKernel(by_whole_grid, 8, 1, arguments);

  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {2, 1, 1}}};
  const cudaLaunchConfig_t config{.gridDim = 4, .blockDim = 1, .attrs = &cluster, .numAttrs = 1};
  cudaLaunchKernelEx(&config, by_cluster, x);
  CUtensorMap map;
  const cuuint64_t extent = 256, stride = 0;
  const cuuint32_t box = 32, step = 1;
  cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, x, &extent, &stride, &box, &step, {}, {}, {}, {});
  by_tensor_map<<<1, 1>>>(map);

  int* pinned;
  cudaMallocHost(&pinned, 4096);
  with_pinned<<<1, 1>>>(pinned);
  cudaResourceDesc resource{.resType = cudaResourceTypeLinear};
  resource.res.linear = {x, cudaCreateChannelDesc<int>(), 1024};
  const cudaTextureDesc reading{};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  with_texture<<<1, 1>>>(texture, x);
  cudaGraph_t graph;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  with_graph<<<1, 1, 0, cudaStreamPerThread>>>(x);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaDeviceSynchronize();
  return cudaGetLastError();
}
