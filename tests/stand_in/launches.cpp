// Kernels: their attributes, their occupancy, and launches, which are checked and recorded but not run.

#include "stand_in/state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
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
    default: return std::nullopt;
  }
}

CUresult call_on_function(std::string_view name, CUfunction function, const std::function<CUresult(State&)>& body) {
  return call_in_context(name, [&](State& driver, CUctx_st& context) {
    for (const CUmod_st& module : driver.modules) {
      for (const auto& [symbol, known] : module.functions) {
        if (&known == function && module.context == &context) return body(driver);
      }
    }
    return driver.misuse(CUDA_ERROR_INVALID_HANDLE, "not a live kernel of this context");
  });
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
  if (std::FILE* file = std::fopen(path.c_str(), "a")) {
    std::fprintf(file, "%s\n", line.c_str());
    std::fclose(file);
  }
}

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

CUresult queue(State& driver, Launch launch, void** params) {
  const CUfunc_st& function = *launch.function;
  if (!can_run(function, launch)) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a shape that can't run");
  if (params == nullptr && !function.info.params.empty()) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "no params");
  launch.symbol = function.info.symbol;
  launch.context = function.context;
  for (std::size_t i = 0; i < function.info.params.size(); ++i) {
    launch.params.emplace_back(static_cast<const char*>(params[i]), function.info.params[i].size);
  }
  launch.context->busy_streams.insert(launch.stream);
  launch.context->unprinted += driver.effects.print;
  if (driver.effects.scribble) apply(*driver.effects.scribble, driver, launch);
  if (!driver.effects.launch_file.empty()) append_to_file(driver.effects.launch_file, launch);
  driver.record.launches.push_back(std::move(launch));
  return CUDA_SUCCESS;
}

}  // namespace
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

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** params,
                        void** /*extra*/) {
  if (!recording.load(std::memory_order_relaxed)) return CUDA_SUCCESS;
  const Launch launch{.function = function,
                      .grid = {grid_x, grid_y, grid_z},
                      .block = {block_x, block_y, block_z},
                      .shared_bytes = shared_bytes,
                      .stream = stream};
  return call_on_function("cuLaunchKernel", function, [&](State& driver) { return queue(driver, launch, params); });
}

// With no attributes it is the same launch, so it is logged, and made to fail, under the plain name.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** params, void** extra) {
  if (config->numAttrs != 0) return CUDA_ERROR_NOT_SUPPORTED;
  return cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                        config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream, params, extra);
}
