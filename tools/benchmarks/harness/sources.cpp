#include "benchmarks/harness/sources.hpp"

#include "support/os/file.hpp"

#include <fmt/core.h>

namespace cukload::benchmarks {
namespace {

constexpr std::string_view header = "#pragma once\nconstexpr int block_size = 256;\n";

}  // namespace

std::filesystem::path write_vadd(const test::Scratch& folder) {
  folder.write("settings.cuh", header);
  return folder.write("vadd.cu",
                      "#include \"settings.cuh\"\n" + detail::read_file(test::project_file("kernels/vadd.cu")));
}

std::filesystem::path write_cub_sum(const test::Scratch& folder, int edit) {
  folder.write("settings.cuh", header);
  return folder.write("sum.cu", fmt::format(R"(#include <cub/block/block_reduce.cuh>
#include "settings.cuh"

__global__ void sum(const float* in, float* out, int n) {{
  using Reduce = cub::BlockReduce<float, block_size>;
  __shared__ Reduce::TempStorage storage;
  const int i = blockIdx.x * block_size + threadIdx.x;
  const float total = Reduce(storage).Sum(i < n ? in[i] + {} : 0.0f);
  if (threadIdx.x == 0) atomicAdd(out, total);
}}
)",
                                            edit));
}

}  // namespace cukload::benchmarks
