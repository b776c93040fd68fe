// The parts of planning a launch that ask the driver: occupancy, and the limits that a kernel must opt into.

#include "runtime/launch/kernel_state.hpp"
#include "runtime/launch/native_launch.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {

/// The power-of-two block size that keeps the most threads on an SM. A tie goes to the size nearest 256, because larger
/// blocks leave SMs idle on small problems. Other sizes would break the many kernels that repeatedly halve the block.
int KernelState::best_threads(std::size_t shared_bytes) {
  const Context::Scope scope(context_);
  int best = std::min(32, rules_.max_threads());
  int best_resident = 0;
  for (const int threads : {256, 128, 512, 64, 1024, 32}) {
    if (threads > rules_.max_threads()) continue;
    int blocks = 0;
    context_.check(context_.cuda().cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, handle_, threads, shared_bytes),
                   "work out a kernel's occupancy");
    if (blocks * threads > best_resident) {
      best = threads;
      best_resident = blocks * threads;
    }
  }
  return best;
}

void KernelState::raise_shared_limit(std::size_t bytes) {
  rules_.check_shared(bytes);
  const std::scoped_lock lock(mutex_);
  if (bytes <= shared_limit_.load(std::memory_order_relaxed)) return;
  const Context::Scope scope(context_);
  context_.check(context_.cuda().cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                    static_cast<int>(bytes)),
                 fmt::format("give {} {} bytes of dynamic shared memory", info_.name, bytes));
  shared_limit_.store(bytes, std::memory_order_release);
}

Dim3 KernelState::cluster_of(const LaunchConfig& config) const noexcept {
  return config.cluster.given() ? config.cluster : info_.required_cluster;
}

void KernelState::allow_large_cluster(const LaunchConfig& shape) {
  if (volume(cluster_of(shape)) <= portable_cluster_blocks || allows_large_clusters_.load()) return;
  const Context::Scope scope(context_);
  context_.check(context_.cuda().cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
                 fmt::format("let {} run clusters of more than {} blocks", info_.name, portable_cluster_blocks));
  allows_large_clusters_.store(true);
}

/// How many blocks of this shape, in whole clusters, the GPU holds at once.
std::int64_t KernelState::resident_blocks(const LaunchConfig& shape) {
  constexpr std::string_view action = "work out a kernel's occupancy";
  const Context::Scope scope(context_);
  const Dim3 cluster = cluster_of(shape);
  int count = 0;
  if (cluster.given()) {
    const NativeLaunch launch(
        {.grid = cluster, .block = shape.block, .shared_bytes = shape.shared_bytes, .cluster = cluster});
    context_.check(context_.cuda().cuOccupancyMaxActiveClusters(&count, handle_, launch.config()), action);
    return count * volume(cluster);
  }
  context_.check(context_.cuda().cuOccupancyMaxActiveBlocksPerMultiprocessor(
                     &count, handle_, static_cast<int>(volume(shape.block)), shape.shared_bytes),
                 action);
  return std::int64_t{count} * context_.info().multiprocessors;
}

std::int64_t KernelState::max_cooperative_blocks(const LaunchConfig& config) {
  LaunchConfig largest = config;
  largest.grid = largest.items = {};
  largest.cooperative = true;
  return volume(blocks_in(plan_attributes(largest).grid, info_));
}

LaunchConfig KernelState::plan_attributes(const LaunchConfig& config) {
  LaunchConfig asked = config;
  asked.grid = {};
  rules_.check_attributes(asked);
  allow_large_cluster(config);

  asked.grid = config.grid;
  const Dim3 unit = cluster_of(config).given() ? cluster_of(config) : Dim3(1);
  const bool fills_gpu = config.cooperative && !config.grid.given() && !config.items.given();
  if (fills_gpu) asked.items = 1;  // So that the block is chosen and checked as for any other launch.
  LaunchConfig shape = plan_extents(asked);
  if (shape.grid.x == 0) return shape;
  rules_.check_attributes(shape);
  if (!config.cooperative) return shape;

  const std::int64_t most = resident_blocks(shape);
  if (fills_gpu && most >= volume(unit)) {
    const Dim3 clusters(most / volume(unit));
    shape.grid = info_.grid_counts_clusters ? clusters : scaled(clusters, unit);
  }
  const Dim3 blocks = blocks_in(shape.grid, info_);
  // A grid's three extents can overflow when multiplied.
  if (!within(blocks, {most, most, most}) || volume(blocks) > most) {
    fail(ErrorCode::bad_launch,
         "{} can't run a cooperative grid of {}: every block must be on the GPU at once, and its {} SMs hold {} of "
         "{} threads with {} bytes of shared memory. Leave the grid out for the largest that fits",
         info_.name, to_string(shape.grid), context_.info().multiprocessors,
         counted(static_cast<std::uint64_t>(most), "block"), volume(shape.block),
         grouped(shape.shared_bytes + info_.shared_bytes));
  }
  return shape;
}

}  // namespace cukload::detail
