#include <cukload/occupancy.hpp>

#include "image/architectures.hpp"
#include "image/names/symbol.hpp"
#include "image/target.hpp"
#include "support/fail.hpp"

#include <cuda_occupancy.h>

#include <algorithm>
#include <cstdint>

namespace cukload {
namespace detail {
namespace {

constexpr int most_threads = 1024;
constexpr int sm_registers = 65536;
constexpr std::size_t kib = 1024;
/// More than any SM has, and little enough for the toolkit's calculator, which adds sizes as ints.
constexpr std::size_t too_much_shared = 1024 * kib;

/// `cuda_occupancy.h` knows sm_107 only from CUDA 13.4 on. An sm_107 has the shared memory sizes of an sm_103, and room
/// for this many blocks and this many barriers.
constexpr int sm_107_blocks = 16;

cudaOccDeviceProp describe_gpu(std::string_view name) {
  const int number = parse_target(name).number;
  const Architecture* const found = find_architecture(number);
  if (found == nullptr) {
    fail(
        ErrorCode::wrong_target,
        "can't work out occupancy on {}: its limits aren't known. Name an architecture of NVIDIA's from sm_{} to sm_{}",
        name, architectures().front().number, architectures().back().number);
  }
  cudaOccDeviceProp gpu;
  gpu.computeMajor = number / 10;
  gpu.computeMinor = number == 107 ? 3 : number % 10;
  gpu.maxThreadsPerBlock = most_threads;
  gpu.maxThreadsPerMultiprocessor = found->warps_per_sm * threads_per_warp;
  gpu.regsPerBlock = found->registers_per_block;
  gpu.regsPerMultiprocessor = sm_registers;
  gpu.warpSize = threads_per_warp;
  gpu.numSms = 1;
  gpu.sharedMemPerMultiprocessor = found->shared_kib_per_sm * kib;
  gpu.reservedSharedMemPerBlock = found->reserved_shared_bytes();
  gpu.sharedMemPerBlock = 48 * kib;
  gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock;
  return gpu;
}

/// Finds the largest value below `failing` that passes, by binary search. Assumes that 0 passes.
template <class Number, class Test>
Number largest_passing(Number failing, const Test& passes) {
  Number passing = 0;
  while (failing - passing > 1) {
    const Number middle = passing + (failing - passing) / 2;
    (passes(middle) ? passing : failing) = middle;
  }
  return passing;
}

/// One kernel on one architecture.
class OccupancyCalculator {
public:
  OccupancyCalculator(const KernelInfo& kernel, const OccupancyOptions& options)
      : gpu_(describe_gpu(options.gpu.empty() ? kernel.arch : options.gpu)),
        arch_number_(parse_target(options.gpu.empty() ? kernel.arch : options.gpu).number),
        registers_(kernel.registers.value_or(0)),
        shared_bytes_(std::min(kernel.shared_bytes, too_much_shared) + std::min(options.shared_bytes, too_much_shared)),
        barriers_(kernel.barriers) {
    if (!kernel.registers) {
      fail(ErrorCode::bad_argument,
           "can't work out the occupancy of {}: it is PTX, which has no register count. Compile it for a GPU first",
           kernel.name);
    }
    if (options.carveout && (*options.carveout < 0 || *options.carveout > 100)) {
      fail(ErrorCode::bad_argument,
           "can't work out the occupancy of {}: the carveout is {}; give a percentage from 0 to 100", kernel.name,
           *options.carveout);
    }
    if (options.carveout) preference_.carveoutConfig = *options.carveout;
  }

  [[nodiscard]] Occupancy at(int threads) const {
    const cudaOccResult fit = calculate(threads, registers_, shared_bytes_);
    Occupancy result{.threads = threads,
                     .blocks = fit.activeBlocksPerMultiprocessor,
                     .warps = fit.activeBlocksPerMultiprocessor * warps_in(threads),
                     .max_warps = gpu_.maxThreadsPerMultiprocessor / threads_per_warp,
                     .next = next_step(threads, fit)};
    // `limitingFactors` isn't used, because it still flags the other limits when barriers are the tightest limit.
    const auto note = [&](OccupancyLimit limit, int blocks) {
      if (blocks == result.blocks) result.limits.push_back(limit);
    };
    note(OccupancyLimit::warps, fit.blockLimitWarps);
    note(OccupancyLimit::registers, fit.blockLimitRegs);
    note(OccupancyLimit::shared_memory, fit.blockLimitSharedMem);
    note(OccupancyLimit::blocks, fit.blockLimitBlocks);
    // Some GPUs have as many barriers as blocks. With only one barrier in use, report that limit as the limit on
    // blocks.
    if (barriers_ > 1) note(OccupancyLimit::barriers, fit.blockLimitBarriers);
    return result;
  }

private:
  /// Caps an oversized block just above the limit, so that the arithmetic can't overflow.
  [[nodiscard]] static int bounded(int threads) noexcept { return std::min(threads, most_threads + 1); }
  [[nodiscard]] static int warps_in(int threads) noexcept {
    return (bounded(threads) + threads_per_warp - 1) / threads_per_warp;
  }

  [[nodiscard]] cudaOccResult calculate(int threads, int registers, std::size_t shared_bytes) const {
    constexpr int too_many_registers = 257;
    cudaOccFuncAttributes kernel;
    kernel.maxThreadsPerBlock = most_threads;
    kernel.numRegs = std::clamp(registers, 0, too_many_registers);
    kernel.numBlockBarriers = barriers_;
    // A launch opts in to as much shared memory as it asks for.
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = shared_bytes;
    cudaOccResult result{};
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu_, &kernel, &preference_, bounded(threads),
                                                shared_bytes) != CUDA_OCC_SUCCESS) {
      fail(ErrorCode::wrong_target,
           "can't work out occupancy on sm_{}: cukload was built with a CUDA toolkit whose cuda_occupancy.h doesn't "
           "know that architecture. Build cukload with CUDA 13 or later",
           arch_number_);
    }
    if (arch_number_ == 107) {
      result.blockLimitBlocks = sm_107_blocks;
      result.blockLimitBarriers = sm_107_blocks / std::max(barriers_, 1);
      result.activeBlocksPerMultiprocessor = std::min(result.activeBlocksPerMultiprocessor, result.blockLimitBarriers);
    }
    return result;
  }

  [[nodiscard]] std::optional<OccupancyStep> next_step(int threads, const cudaOccResult& now) const {
    const int wanted = now.activeBlocksPerMultiprocessor + 1;
    if (calculate(threads, 0, 0).activeBlocksPerMultiprocessor < wanted) return std::nullopt;
    OccupancyStep step;
    if (now.blockLimitRegs < wanted) {
      step.registers = largest_passing(
          registers_, [&](int registers) { return calculate(threads, registers, 0).blockLimitRegs >= wanted; });
    }
    if (now.blockLimitSharedMem < wanted) {
      step.total_shared_bytes = largest_passing(
          shared_bytes_, [&](std::size_t bytes) { return calculate(threads, 0, bytes).blockLimitSharedMem >= wanted; });
    }
    // Registers and shared memory are allocated in large units, so a step can gain more than one block.
    const cudaOccResult then =
        calculate(threads, step.registers.value_or(registers_), step.total_shared_bytes.value_or(shared_bytes_));
    step.warps = then.activeBlocksPerMultiprocessor * warps_in(threads);
    return step;
  }

  cudaOccDeviceProp gpu_;
  cudaOccDeviceState preference_;
  int arch_number_;
  int registers_;
  std::size_t shared_bytes_;
  int barriers_;
};

bool bounds_allow(const KernelInfo& kernel, int threads) noexcept {
  if (kernel.required_block.given()) return threads == thread_count(kernel.required_block);
  return kernel.max_threads == 0 || threads <= kernel.max_threads;
}

}  // namespace
}  // namespace detail

std::string_view to_string(OccupancyLimit limit) noexcept {
  switch (limit) {
    case OccupancyLimit::warps: return "warps";
    case OccupancyLimit::registers: return "registers";
    case OccupancyLimit::shared_memory: return "shared_memory";
    case OccupancyLimit::blocks: return "blocks";
    case OccupancyLimit::barriers: return "barriers";
    case OccupancyLimit::launch_bounds: return "launch_bounds";
  }
  return "unknown";
}

Occupancy occupancy(const KernelInfo& kernel, int threads, const OccupancyOptions& options) {
  if (threads < 1) {
    detail::fail(ErrorCode::bad_argument, "can't work out the occupancy of {} with {} threads a block; give at least 1",
                 kernel.name, threads);
  }
  Occupancy result = detail::OccupancyCalculator(kernel, options).at(threads);
  if (detail::bounds_allow(kernel, threads)) return result;
  return {.threads = threads, .max_warps = result.max_warps, .limits = {OccupancyLimit::launch_bounds}};
}

std::vector<Occupancy> occupancy_by_block(const KernelInfo& kernel, const OccupancyOptions& options) {
  using detail::threads_per_warp;
  const detail::OccupancyCalculator calculator(kernel, options);
  if (kernel.required_block.given()) return {calculator.at(std::max(detail::thread_count(kernel.required_block), 1))};
  if (kernel.max_threads > 0 && kernel.max_threads < threads_per_warp) return {calculator.at(kernel.max_threads)};
  std::vector<Occupancy> blocks;
  for (int threads = threads_per_warp; threads <= detail::most_threads; threads += threads_per_warp) {
    if (detail::bounds_allow(kernel, threads)) blocks.push_back(calculator.at(threads));
  }
  return blocks;
}

}  // namespace cukload
