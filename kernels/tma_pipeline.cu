// out = factor * in for a matrix of floats, moved by the Tensor Memory Accelerator of sm_90 and later.
//
// Each block stays for the whole launch and passes its tiles round a ring of buffers, with warps that specialise:
// one loads, four compute in place, and one stores. Any grid will do. Both maps' boxes must be
// TILE_ROWS x TILE_COLUMNS, and --shared must hold STAGES of them. The maps clip the tiles at the edges.
//
// cukload: --buffer x=f32:rand:1024x1024 --buffer y=f32:zeros:1024x1024
// cukload: in=tma:@x:16x256 out=tma:@y:16x256 factor=2 --grid 264 --block 192 --shared 64K

#include <cuda.h>

#ifndef STAGES
#define STAGES 4
#endif
#ifndef TILE_ROWS
#define TILE_ROWS 16
#endif
#ifndef TILE_COLUMNS
#define TILE_COLUMNS 256
#endif

constexpr unsigned warp = 32;
constexpr unsigned consumers = 4 * warp;
constexpr unsigned threads = consumers + 2 * warp;
constexpr unsigned tile_vectors = TILE_ROWS * TILE_COLUMNS / 4;
constexpr unsigned tile_bytes = tile_vectors * sizeof(float4);
static_assert(tile_bytes % 128 == 0, "TMA needs each tile to start at a multiple of 128 bytes");

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

__device__ unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// A phase ends once all its arrivals, and all the bytes that it was told to expect, have come.
struct Barrier {
  unsigned long long state;

  __device__ void init(unsigned arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals) : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
  }

  __device__ void arrive_expecting(unsigned bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)), "r"(bytes)
                 : "memory");
  }

  __device__ bool has_ended(unsigned phase) {
    unsigned ended;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(ended)
                 : "r"(shared_address(this)), "r"(phase % 2)
                 : "memory");
    return ended != 0;
  }

  // A map with a smaller box never delivers the expected bytes. A fault after five seconds is better than a hang.
  __device__ void wait(unsigned phase) {
    if (has_ended(phase)) return;
    const unsigned long long deadline = nanoseconds() + 5'000'000'000;
    while (!has_ended(phase)) {
      if (nanoseconds() > deadline) __trap();
    }
  }
};

// Each of a stage's barriers ends one phase for each lap of the ring.
struct Stage {
  Barrier loaded, computed, stored;
};

struct Corner {
  int column, row;
};

__device__ void start_load(float4* tile, const CUtensorMap& map, Corner corner, Barrier& done) {
  done.arrive_expecting(tile_bytes);  // What lies past an edge counts too: it arrives as zeros.
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(
          shared_address(tile)),
      "l"(&map), "r"(corner.column), "r"(corner.row), "r"(shared_address(&done))
      : "memory");
}

// Returns once the tile has been read, which is sooner than it has been written.
__device__ void store(const CUtensorMap& map, Corner corner, const float4* tile) {
  asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];" ::"l"(&map),
               "r"(corner.column), "r"(corner.row), "r"(shared_address(tile))
               : "memory");
  asm volatile("cp.async.bulk.commit_group;" ::: "memory");
  asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

// A barrier alone doesn't order this thread's writes to shared memory before what TMA does there.
__device__ void publish_to_tma() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

__global__ void __launch_bounds__(threads)
    tma_pipeline(const __grid_constant__ CUtensorMap in, const __grid_constant__ CUtensorMap out, int rows, int columns,
                 float factor) {
  extern __shared__ __align__(128) float4 tiles[][tile_vectors];
  __shared__ Stage stages[STAGES];

  unsigned shared_bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes));
  if (blockDim.x != threads || shared_bytes < STAGES * tile_bytes) __trap();
  if (rows <= 0 || columns <= 0) return;

  if (threadIdx.x == 0) {
    for (Stage& stage : stages) {
      stage.loaded.init(1);
      stage.computed.init(consumers);
      stage.stored.init(1);
    }
    publish_to_tma();
  }
  __syncthreads();

  const unsigned across = (columns - 1) / TILE_COLUMNS + 1;
  const unsigned count = across * ((rows - 1) / TILE_ROWS + 1);
  const auto for_each_tile = [&](auto work) {
    for (unsigned turn = 0, index = blockIdx.x; index < count; ++turn, index += gridDim.x) {
      const Corner corner{int(index % across * TILE_COLUMNS), int(index / across * TILE_ROWS)};
      work(stages[turn % STAGES], tiles[turn % STAGES], turn / STAGES, corner);
    }
  };

  if (threadIdx.x < consumers) {
    for_each_tile([&](Stage& stage, float4* tile, unsigned lap, Corner) {
      stage.loaded.wait(lap);
      for (unsigned i = threadIdx.x; i < tile_vectors; i += consumers) {
        const float4 v = tile[i];
        tile[i] = make_float4(factor * v.x, factor * v.y, factor * v.z, factor * v.w);
      }
      publish_to_tma();
      stage.computed.arrive();
    });
  } else if (threadIdx.x == consumers) {
    for_each_tile([&](Stage& stage, float4* tile, unsigned lap, Corner corner) {
      if (lap > 0) stage.stored.wait(lap - 1);
      start_load(tile, in, corner, stage.loaded);
    });
  } else if (threadIdx.x == consumers + warp) {
    for_each_tile([&](Stage& stage, float4* tile, unsigned lap, Corner corner) {
      stage.computed.wait(lap);
      store(out, corner, tile);
      stage.stored.arrive();
    });
  }
}
