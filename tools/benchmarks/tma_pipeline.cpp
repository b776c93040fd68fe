#include <cukload/cukload.hpp>

#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/report.hpp"
#include "harness/paths.hpp"
#include "runtime/context.hpp"
#include "support/access.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace cukload::benchmarks {
namespace {

constexpr int side = 16384;
constexpr std::size_t matrix_items = std::size_t{side} * side;
constexpr int pipeline_rounds = 201;

// As kernels/tma_pipeline.cu has them by default.
constexpr int tile_rows = 16;
constexpr int tile_columns = 256;
constexpr std::size_t stages = 4;
constexpr int pipeline_threads = 192;
constexpr int blocks_on_each_sm = 2;

constexpr const char* checks = R"(
__global__ void fill(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = (i * 2654435761u >> 8) + 1;
}
__global__ void count_wrong(const float* x, const float* y, int n, int* wrong) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && y[i] != 2 * x[i]) atomicAdd(wrong, 1);
})";

}  // namespace

void tma_pipeline() {
  const Device device;
  const Kernel kernel = device.load(test::project_file("kernels/tma_pipeline.cu")).kernel("tma_pipeline");
  const Module helpers = device.load(Source::text("checks.cu", checks));
  const auto x = device.allocate<float>(matrix_items);
  const auto y = device.allocate<float>(matrix_items);
  helpers.kernel("fill").launch(cover(matrix_items), x, matrix_items);

  const TensorLayout layout{.shape = {side, side}, .box = {tile_rows, tile_columns}};
  const TensorMap in(x, layout);
  const TensorMap out(y, layout);
  const LaunchConfig config{.grid = blocks_on_each_sm * device.info().multiprocessors,
                            .block = pipeline_threads,
                            .shared_bytes = stages * tile_rows * tile_columns * sizeof(float)};
  detail::Context& context = *detail::Access::context(device);
  const detail::Context::Scope scope(context);
  const auto copy = [&] {
    context.check(context.cuda().cuMemcpyDtoDAsync_v2(y.native(), x.native(), x.size_bytes(), nullptr), "copy");
  };
  const auto pipeline = [&] { kernel.launch(config, in, out, side, side, 2.0F); };

  copy();
  pipeline();
  const auto wrong = device.upload(std::vector<int>(1));
  helpers.kernel("count_wrong").launch(cover(matrix_items), x, y, matrix_items, wrong);
  if (const int found = wrong.download().front(); found != 0) {
    throw std::runtime_error(fmt::format("the pipeline got {} elements wrong", found));
  }

  const Event start(device, {.timing = true});
  const Event end(device, {.timing = true});
  const auto on_gpu = [&](const auto& work) {
    return [&] {
      start.record({});
      work();
      end.record({});
      return end.ms_since(start) / 1e3;
    };
  };
  const std::vector<Contender> contenders{
      {.label = "cuMemcpyDtoDAsync", .sample = on_gpu(copy)},
      {.label = "kernels/tma_pipeline.cu", .sample = on_gpu(pipeline), .target = faster_by(0.85)}};
  print_percentiles(interleave(contenders, pipeline_rounds), gigabytes_a_second(2 * x.size_bytes()));
}

}  // namespace cukload::benchmarks
