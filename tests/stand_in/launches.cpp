// Kernels: their attributes, their occupancy, and launches, which are checked, recorded and queued.

#include "stand_in/state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

namespace cukload::stand_in {
namespace {

int round_up(int value, int step) { return (value + step - 1) / step * step; }

/// Registers come in lots of 256 a warp, from each of the SM's four equal parts.
int warps_that_fit(const CUfunc_st& function) {
  return limit::registers / 4 / round_up(std::max(function.registers, 1) * 32, 256) * 4;
}

int max_threads(const CUfunc_st& function) {
  const int bound = function.info.max_threads > 0 ? function.info.max_threads : limit::threads_per_block;
  return std::min({bound, limit::threads_per_block, warps_that_fit(function) * 32});
}

int resident_blocks(const CUfunc_st& function, int threads, std::size_t dynamic_shared) {
  if (dynamic_shared > function.max_dynamic_shared) return 0;
  const int warps = round_up(threads, 32) / 32;
  const int shared = static_cast<int>(function.info.shared_bytes + dynamic_shared) + limit::reserved_shared;
  return std::min({limit::blocks_per_sm, limit::threads_per_sm / 32 / warps, warps_that_fit(function) / warps,
                   limit::shared_per_sm / round_up(shared, 128)});
}

std::optional<int> attribute_of(const CUfunc_st& function, CUfunction_attribute attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return max_threads(function);
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return function.registers;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return static_cast<int>(function.info.shared_bytes);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return static_cast<int>(function.info.local_bytes);
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return static_cast<int>(function.max_dynamic_shared);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return function.carveout.value_or(-1);
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return function.allows_large_clusters ? 1 : 0;
    default: return std::nullopt;
  }
}

CUresult call_on_function(std::string_view name, CUfunction function, const std::function<CUresult(State&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    if (is_live(driver, function, context)) return body(driver);
    return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live kernel of this context");
  });
}

std::uint64_t volume(const std::array<unsigned, 3>& size) { return std::uint64_t{size[0]} * size[1] * size[2]; }

/// The launch's cluster or the kernel's own; zeros if there is neither.
std::array<unsigned, 3> cluster_of(const Launch& launch) {
  const Dim3 required = launch.function->info.required_cluster;
  if (volume(launch.cluster) != 0 || !required.given()) return launch.cluster;
  return {static_cast<unsigned>(required.x), static_cast<unsigned>(required.y), static_cast<unsigned>(required.z)};
}

bool has_valid_cluster(const Launch& launch) {
  const auto cluster = cluster_of(launch);
  if (volume(cluster) == 0) return !launch.function->info.needs_cluster;
  const CUfunc_st& function = *launch.function;
  const Dim3 required = function.info.required_cluster;
  if (required.given() && required != Dim3(cluster[0], cluster[1], cluster[2])) return false;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!function.info.grid_counts_clusters && launch.grid[axis] % cluster[axis] != 0) return false;
  }
  return volume(cluster) <= (function.allows_large_clusters ? limit::largest_cluster : limit::portable_cluster);
}

/// The blocks that the whole GPU holds at once.
std::uint64_t resident_blocks(const Launch& launch) {
  const int threads = static_cast<int>(volume(launch.block));
  return static_cast<std::uint64_t>(resident_blocks(*launch.function, threads, launch.shared_bytes)) *
         limit::multiprocessors;
}

Launch read_config(const CUlaunchConfig& config, CUfunction function) {
  Launch launch{.function = function,
                .grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
                .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
                .shared_bytes = config.sharedMemBytes,
                .stream = config.hStream};
  constexpr int carveout = 14;  // CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, which CUDA 12.4 lacks.
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    const CUlaunchAttributeValue& value = attribute.value;
    switch (static_cast<int>(attribute.id)) {
      case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
        launch.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
        break;
      case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: launch.cooperative = value.cooperative != 0; break;
      case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
        launch.dependent = value.programmaticStreamSerializationAllowed != 0;
        break;
      case CU_LAUNCH_ATTRIBUTE_PRIORITY: launch.priority = value.priority; break;
      case carveout: std::memcpy(&launch.carveout.emplace(), &value, sizeof(int)); break;
      default: break;
    }
  }
  return launch;
}

bool can_run(const CUfunc_st& function, const Launch& launch) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (launch.grid[axis] == 0 || std::cmp_greater(launch.grid[axis], limit::grid[axis])) return false;
    if (launch.block[axis] == 0 || std::cmp_greater(launch.block[axis], limit::block[axis])) return false;
  }
  const Dim3 block(launch.block[0], launch.block[1], launch.block[2]);
  if (function.info.required_block.given() && function.info.required_block != block) return false;
  return block.x * block.y * block.z <= max_threads(function) && launch.shared_bytes <= function.max_dynamic_shared;
}

void append_to_file(const std::string& path, const Launch& launch) {
  std::string line =
      fmt::format("{} {},{},{} {},{},{} {}", launch.symbol, launch.grid[0], launch.grid[1], launch.grid[2],
                  launch.block[0], launch.block[1], launch.block[2], launch.shared_bytes);
  for (const std::string& param : launch.params) {
    line += ' ';
    for (const char byte : param) line += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }
  append_line(path, line);
}

/// The kernels that go around timed work neither scribble nor print.
bool is_the_timers(const Launch& launch) { return launch.symbol.starts_with("cukload_"); }

void apply(const Scribble& scribble, const State& driver, const Launch& launch) {
  CUdeviceptr address = 0;
  if (scribble.param >= launch.params.size() || launch.params[scribble.param].size() != sizeof(address)) return;
  std::memcpy(&address, launch.params[scribble.param].data(), sizeof(address));
  char* bytes = driver.bytes_at(address + static_cast<CUdeviceptr>(scribble.offset), scribble.bytes, *launch.context);
  if (bytes == nullptr) {
    launch.context->fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    return;
  }
  for (std::size_t i = 0; i < scribble.bytes; ++i) bytes[i] = static_cast<char>(~bytes[i]);
}

CUresult launch_kernel(std::string_view name, Launch launch, void** params) {
  return call_on_stream(name, launch.stream, [&](State& driver, Queue& queue) {
    if (launch.carveout && driver.version < 12050) return CUDA_ERROR_INVALID_VALUE;
    if (const CUresult result = complete_launch(driver, *queue.context, launch, params); result != CUDA_SUCCESS)
      return result;
    return submit(driver, queue, {.launch = std::move(launch)});
  });
}

}  // namespace

bool is_live(const State& driver, CUfunction function, const CUctx_st& context) {
  for (const CUmod_st& module : driver.modules) {
    for (const auto& [symbol, known] : module.functions) {
      if (&known == function) return module.context == &context;
    }
  }
  return false;
}

CUresult complete_launch(State& driver, CUctx_st& context, Launch& launch, void** params) {
  if (!is_live(driver, launch.function, context))
    return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live kernel of this context");
  const CUfunc_st& function = *launch.function;
  if (!can_run(function, launch)) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a shape that can't run");
  if (!has_valid_cluster(launch)) return driver.misuse(CUDA_ERROR_INVALID_CLUSTER_SIZE, "a cluster that can't run");
  if (launch.cooperative && volume(launch.grid) > resident_blocks(launch)) {
    return driver.misuse(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "more blocks than can run at once");
  }
  if (params == nullptr && !function.info.params.empty()) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no params");
  launch.symbol = function.info.symbol;
  launch.context = &context;
  if (!launch.carveout) launch.carveout = function.carveout;
  launch.params.clear();
  for (std::size_t i = 0; i < function.info.params.size(); ++i) {
    launch.params.emplace_back(static_cast<const char*>(params[i]), function.info.params[i].size);
  }
  return CUDA_SUCCESS;
}

std::vector<std::string> reserve_for(const CUfunc_st& function) {
  CUctx_st& context = *function.context;
  std::vector<std::string> reserved;
  if (function.prints && !std::exchange(context.has_printed, true)) reserved.emplace_back("printf");
  if (function.allocates && !std::exchange(context.has_heap, true)) reserved.emplace_back("heap");
  if (function.info.local_bytes > context.stack_limit) {
    context.stack_limit = function.info.local_bytes;
    reserved.emplace_back("stack");
  }
  return reserved;
}

void begin_launch(State& driver, const Launch& launch) {
  ++launch.context->queued_kernels;
  for (const std::string& what : reserve_for(*launch.function)) driver.record.reserved_by_launches.push_back(what);
  if (driver.effects.scribble && !is_the_timers(launch)) apply(*driver.effects.scribble, driver, launch);
  if (!driver.effects.launch_file.empty()) append_to_file(driver.effects.launch_file, launch);
  driver.record.launches.push_back(launch);
}

void run_launch(State& driver, const Launch& launch) {
  CUctx_st& context = *launch.context;
  --context.queued_kernels;
  context.has_unreported_kernel = true;
  if (!is_the_timers(launch)) context.unprinted += driver.effects.print;
  if (const auto body = driver.bodies.find(launch.symbol); body != driver.bodies.end()) body->second(launch);
}

}  // namespace cukload::stand_in

using namespace cukload::stand_in;

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return call_on_function("cuFuncGetAttribute", function, [&](State& driver) {
    const auto known = attribute_of(*function, attribute);
    if (!known) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in lacks this attribute");
    *value = *known;
    return CUDA_SUCCESS;
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return call_on_function("cuFuncSetAttribute", function, [&](State& driver) {
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)
      return give(&function->allows_large_clusters, value != 0);
    if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
      if (value < -1 || value > 100) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "not a percentage");
      return give(&function->carveout, value < 0 ? std::nullopt : std::optional(value));
    }
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "the stand-in lacks this attribute");
    }
    if (value < 0 || value > limit::shared_per_block - static_cast<int>(function->info.shared_bytes)) {
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "more shared memory than a block can have");
    }
    function->max_dynamic_shared = static_cast<std::size_t>(value);
    return CUDA_SUCCESS;
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     std::size_t dynamic_shared) {
  return call_on_function("cuOccupancyMaxActiveBlocksPerMultiprocessor", function, [&](State& driver) {
    if (threads <= 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no threads");
    *blocks = resident_blocks(*function, threads, dynamic_shared);
    return CUDA_SUCCESS;
  });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction function, const CUlaunchConfig* config) {
  return call_on_function("cuOccupancyMaxActiveClusters", function, [&](State& driver) {
    const Launch launch = read_config(*config, function);
    const std::uint64_t blocks = volume(cluster_of(launch));
    if (volume(launch.block) == 0) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no threads");
    if (blocks == 0 || !has_valid_cluster(launch)) return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return give(clusters, static_cast<int>(resident_blocks(launch) / blocks));
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** params,
                        void** /*extra*/) {
  if (!recording.load(std::memory_order_relaxed)) return CUDA_SUCCESS;
  return launch_kernel("cuLaunchKernel",
                       {.function = function,
                        .grid = {grid_x, grid_y, grid_z},
                        .block = {block_x, block_y, block_z},
                        .shared_bytes = shared_bytes,
                        .stream = stream},
                       params);
}

// It is logged, and made to fail, under the plain name.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** params, void** /*extra*/) {
  if (!recording.load(std::memory_order_relaxed)) return CUDA_SUCCESS;
  return launch_kernel("cuLaunchKernelEx", read_config(*config, function), params);
}
