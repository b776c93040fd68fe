#include <cukload/occupancy.hpp>

#include "harness/check.hpp"

#include <cuda.h>

#include <array>
#include <limits>

namespace cukload::test {
namespace {

using Limit = OccupancyLimit;

KernelInfo kernel(std::string arch, int registers, std::size_t shared_bytes = 0, int barriers = 0) {
  return {
      .name = "k", .arch = std::move(arch), .registers = registers, .shared_bytes = shared_bytes, .barriers = barriers};
}

OccupancyStep step(const Occupancy& result) { return result.next.value_or(OccupancyStep{}); }

TEST_CASE("each architecture holds its warps, blocks and shared memory") {
  struct Row {
    int number, warps, blocks;
    std::size_t block_kib;
  };
  const auto rows = std::to_array<Row>({{50, 64, 32, 48},   {52, 64, 32, 48},   {53, 64, 32, 48},   {60, 64, 32, 48},
                                        {61, 64, 32, 48},   {62, 64, 32, 48},   {70, 64, 32, 96},   {72, 64, 32, 96},
                                        {75, 32, 16, 64},   {80, 64, 32, 163},  {86, 48, 16, 99},   {87, 48, 16, 163},
                                        {88, 48, 16, 99},   {89, 48, 24, 99},   {90, 64, 32, 227},  {100, 64, 32, 227},
                                        {101, 48, 24, 227}, {103, 64, 32, 227}, {107, 32, 16, 227}, {110, 48, 24, 227},
                                        {120, 48, 24, 99},  {121, 48, 24, 99}});
  for (const Row& row : rows) {
    CAPTURE(row.number);
    const KernelInfo light = kernel("sm_" + std::to_string(row.number), 16);
    if (row.number >= 100 && CUDA_VERSION < 12080) {
      check_error(ErrorCode::wrong_target, {light.arch, "cuda_occupancy.h"}, [&] { (void)occupancy(light, 32); });
    }
    if (skip_if(row.number >= 100 && CUDA_VERSION < 13000, "the toolkit is older than 13.0")) continue;
    CHECK_EQ(occupancy(light, 256).warps, row.warps);
    CHECK_EQ(occupancy(light, 256).max_warps, row.warps);
    CHECK_EQ(occupancy(light, 32).blocks, row.blocks);
    CHECK_GE(occupancy(light, 32, {.shared_bytes = row.block_kib * 1024}).blocks, 1);
    CHECK_EQ(occupancy(light, 32, {.shared_bytes = row.block_kib * 1024 + 1}).blocks, 0);
  }
}

TEST_CASE("registers are handed out eight a thread at a time, in each quarter of an SM") {
  // 33 count as 40: 16,384 / (40 x 32) gives 12 warps a quarter.
  const Occupancy result = occupancy(kernel("sm_90", 33), 256);
  CHECK_EQ(result.blocks, 6);
  CHECK_EQ(result.warps, 48);
  CHECK((result.limits == std::vector{Limit::registers}));
  CHECK((step(result).registers == 32));
  CHECK_FALSE(step(result).total_shared_bytes.has_value());
  CHECK_EQ(step(result).warps, 64);

  const Occupancy full = occupancy(kernel("sm_90", 32), 256);
  CHECK((full.limits == std::vector{Limit::warps, Limit::registers}));
  CHECK_FALSE(full.next.has_value());

  const Occupancy too_large = occupancy(kernel("sm_90a", 168), 512);
  CHECK_EQ(too_large.blocks, 0);
  CHECK((step(too_large).registers == 128));
}

TEST_CASE("shared memory counts static, dynamic and reserved bytes") {
  // 228 KiB hold four blocks of 56 + 1 KiB exactly.
  CHECK_EQ(occupancy(kernel("sm_90", 32, 8192), 128, {.shared_bytes = 49152}).blocks, 4);
  const Occupancy result = occupancy(kernel("sm_90", 32, 8193), 128, {.shared_bytes = 49152});
  CHECK_EQ(result.blocks, 3);
  CHECK((result.limits == std::vector{Limit::shared_memory}));
  CHECK((step(result).total_shared_bytes == 57344));
  CHECK_EQ(step(result).warps, 16);
  // A quarter of 228 KiB is rounded up to 64.
  CHECK_EQ(occupancy(kernel("sm_90", 32, 15360), 128, {.carveout = 25}).blocks, 4);
  CHECK_EQ(occupancy(kernel("sm_80", 32, 32768), 128, {.gpu = "sm_86"}).blocks, 3);
}

TEST_CASE("a step names both resources when both hold a kernel back") {
  const OccupancyStep next = step(occupancy(kernel("sm_90", 64, 57344), 256));
  CHECK((next.registers == 48));
  CHECK((next.total_shared_bytes == 45568));
  CHECK_EQ(next.warps, 40);
}

TEST_CASE("barriers and the count of blocks are limits that have no next step") {
  const Occupancy barriers = occupancy(kernel("sm_90", 16, 0, 16), 64);
  CHECK_EQ(barriers.blocks, 4);
  CHECK((barriers.limits == std::vector{Limit::barriers}));
  CHECK_FALSE(barriers.next.has_value());
  const Occupancy blocks = occupancy(kernel("sm_90", 16, 0, 1), 20);
  CHECK_EQ(blocks.warps, 32);
  CHECK((blocks.limits == std::vector{Limit::blocks}));
  CHECK_FALSE(blocks.next.has_value());
}

TEST_CASE("a kernel's bounds choose the blocks") {
  KernelInfo bounded = kernel("sm_90", 32);
  CHECK_EQ(occupancy_by_block(bounded).size(), 32);
  bounded.max_threads = 100;
  CHECK_EQ(occupancy_by_block(bounded).back().threads, 96);
  CHECK_EQ(occupancy(bounded, 100).blocks, 16);
  CHECK_EQ(occupancy(bounded, 101).blocks, 0);
  CHECK((occupancy(bounded, 101).limits == std::vector{Limit::launch_bounds}));
  bounded.max_threads = 8;
  CHECK_EQ(occupancy_by_block(bounded).at(0).threads, 8);
  bounded.required_block = {10, 5};
  REQUIRE_EQ(occupancy_by_block(bounded).size(), 1);
  CHECK_EQ(occupancy_by_block(bounded).front().threads, 50);
}

TEST_CASE("sizes beyond any GPU fit no block, and nonsense is refused") {
  const KernelInfo plain = kernel("sm_90", 32, 16);
  constexpr int most = std::numeric_limits<int>::max();
  CHECK_EQ(occupancy(plain, most).blocks, 0);
  CHECK_EQ(occupancy(kernel("sm_90", most), 32).blocks, 0);
  CHECK_EQ(occupancy(plain, 32, {.shared_bytes = std::numeric_limits<std::size_t>::max()}).blocks, 0);
  check_error(ErrorCode::bad_argument, {"0 threads"}, [&] { (void)occupancy(plain, 0); });
  check_error(ErrorCode::bad_argument, {"101"}, [&] { (void)occupancy(plain, 32, {.carveout = 101}); });
  check_error(ErrorCode::wrong_target, {"sm_91"}, [&] { (void)occupancy(plain, 32, {.gpu = "sm_91"}); });
  check_error(ErrorCode::bad_argument, {"PTX"}, [] { (void)occupancy({.name = "k", .arch = "compute_90"}, 32); });
}

}  // namespace
}  // namespace cukload::test
