#include "runtime/launch/launch_shape.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace cukload::detail {
namespace {

constexpr std::int64_t most_cluster_blocks = 16;
constexpr int first_driver_with_carveout = 12050;

std::array<std::int64_t, 3> axes(const Dim3& extents) { return {extents.x, extents.y, extents.z}; }

/// Refuses the first extent that is outside 1 to its limit.
void check_extents(const KernelInfo& kernel, std::string_view what, const Dim3& extents, const Dim3& limit) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t extent = axes(extents).at(axis);
    const std::int64_t most = axes(limit).at(axis);
    if (extent > 0 && extent <= most) continue;
    fail(ErrorCode::bad_launch, "{} can't run a {} of {}: its {} is {}, and must be from 1 to {}", kernel.name, what,
         to_string(extents), "xyz"[axis], extent, grouped(static_cast<std::uint64_t>(most)));
  }
}

/// Both arguments must be positive.
std::int64_t divide_rounding_up(std::int64_t count, std::int64_t step) noexcept {
  // Dividing is the slowest thing in a launch's checks, and nearly every step is a power of two.
  const auto bits = static_cast<std::uint64_t>(step);
  return ((bits & (bits - 1)) == 0 ? (count - 1) >> std::countr_zero(bits) : (count - 1) / step) + 1;
}

std::string name_and_arch(const DeviceInfo& device) {
  return device.name == device.arch ? device.name : fmt::format("{} ({})", device.name, device.arch);
}

bool is_multiple(const Dim3& grid, const Dim3& cluster) noexcept {
  return grid.x % cluster.x == 0 && grid.y % cluster.y == 0 && grid.z % cluster.z == 0;
}

/// The least power of two that is at least `count`, but at most `limit`.
std::int64_t block_side(std::int64_t count, std::int64_t limit) noexcept {
  return std::min(limit, static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::min(count, limit)))));
}

}  // namespace

std::string to_string(const Dim3& extents) {
  if (extents.z != 1) return fmt::format("{}x{}x{}", extents.x, extents.y, extents.z);
  return extents.y != 1 ? fmt::format("{}x{}", extents.x, extents.y) : std::to_string(extents.x);
}

ShapeRules::ShapeRules(const KernelInfo& kernel, const DeviceInfo& device, int max_threads) noexcept
    : max_block_(device.max_block),
      max_grid_(device.max_grid),
      max_threads_(kernel.max_threads > 0 ? std::min(kernel.max_threads, max_threads) : max_threads),
      is_constrained_(kernel.required_block.given() || kernel.required_cluster.given()),
      kernel_(kernel),
      device_(device) {}

bool ShapeRules::fills_clusters(const Dim3& grid) const noexcept {
  const Dim3& cluster = kernel_.required_cluster;
  return kernel_.grid_counts_clusters || !within(cluster, max_grid_) || is_multiple(grid, cluster);
}

void ShapeRules::check_block(const Dim3& block) const {
  if (allows_block(block)) return;
  const std::string& name = kernel_.name;
  if (!block.given()) fail(ErrorCode::bad_launch, "{} was given no block size; set one, or launch with cover(n)", name);
  if (kernel_.required_block.given() && block != kernel_.required_block) {
    fail(ErrorCode::bad_launch, "{} can't run a block of {}: it requires a block of {}", name, to_string(block),
         to_string(kernel_.required_block));
  }
  check_extents(kernel_, "block", block, max_block_);

  const std::int64_t threads = block.x * block.y * block.z;
  const std::string refusal =
      threads == block.x ? fmt::format("{} can't run {} threads a block", name, threads)
                         : fmt::format("{} can't run {} = {} threads a block", name, to_string(block), threads);
  if (kernel_.max_threads == max_threads_) {
    fail(ErrorCode::bad_launch, "{}: its launch bounds allow at most {}", refusal, max_threads_);
  }
  if (device_.max_threads_per_block == max_threads_) {
    fail(ErrorCode::bad_launch, "{}: the GPU allows at most {}", refusal, grouped(static_cast<unsigned>(max_threads_)));
  }
  const int registers = kernel_.registers.value_or(0);
  fail(ErrorCode::bad_launch, "{}: {} registers x {}{} exceeds the SM's {}. The most that fits is {}.", refusal,
       registers, threads,
       registers * threads > device_.max_registers_per_block ? "" : ", rounded up to the units that they come in,",
       grouped(static_cast<unsigned>(device_.max_registers_per_block)), max_threads_);
}

void ShapeRules::check_grid(const Dim3& grid) const {
  if (allows_grid(grid)) return;
  if (!grid.given())
    fail(ErrorCode::bad_launch, "{} was given no grid; set one, or launch with cover(n)", kernel_.name);
  check_extents(kernel_, "grid", grid, max_grid_);
  fail(ErrorCode::bad_launch, "{} can't run a grid of {}: it must be a whole number of its clusters of {}",
       kernel_.name, to_string(grid), to_string(kernel_.required_cluster));
}

void ShapeRules::check_shared(std::size_t dynamic_bytes) const {
  const std::size_t limit = device_.max_shared_bytes_per_block;
  const std::size_t room = limit - std::min(limit, kernel_.shared_bytes);
  if (dynamic_bytes <= room) return;
  fail(ErrorCode::bad_launch,
       "{} can't have {} bytes of dynamic shared memory: {} + {} static exceeds the {} that {} allows a block. "
       "The most that fits is {}.",
       kernel_.name, grouped(dynamic_bytes), grouped(dynamic_bytes), grouped(kernel_.shared_bytes), grouped(limit),
       device_.name, grouped(room));
}

void ShapeRules::check_items(const LaunchConfig& config) const {
  if (config.grid.given()) {
    fail(ErrorCode::bad_launch, "{} was given both a grid and items to cover; give one of them", kernel_.name);
  }
  if (config.items.x < 0 || config.items.y < 0 || config.items.z < 0) {
    fail(ErrorCode::bad_launch, "{} can't cover {} items: a count can't be negative", kernel_.name,
         to_string(config.items));
  }
}

void ShapeRules::check_cluster(const Dim3& cluster, const Dim3& grid) const {
  const std::string& name = kernel_.name;
  if (!device_.has_clusters) {
    fail(ErrorCode::bad_launch, "{} can't run in clusters on {}: they need sm_90 or later", name,
         name_and_arch(device_));
  }
  check_extents(kernel_, "cluster", cluster, {most_cluster_blocks, most_cluster_blocks, most_cluster_blocks});
  if (volume(cluster) > most_cluster_blocks) {
    fail(ErrorCode::bad_launch, "{} can't run a cluster of {}: that is {} blocks, and no GPU allows more than {}", name,
         to_string(cluster), volume(cluster), most_cluster_blocks);
  }
  if (kernel_.required_cluster.given() && cluster != kernel_.required_cluster) {
    fail(ErrorCode::bad_launch, "{} can't run a cluster of {}: its __cluster_dims__ require {}", name,
         to_string(cluster), to_string(kernel_.required_cluster));
  }
  if (!kernel_.grid_counts_clusters && !is_multiple(grid, cluster)) {
    fail(ErrorCode::bad_launch, "{} can't run a grid of {}: it must be a whole number of its clusters of {}", name,
         to_string(grid), to_string(cluster));
  }
}

void ShapeRules::check_attributes(const LaunchConfig& shape) const {
  const std::string& name = kernel_.name;
  if (shape.cluster.given()) check_cluster(shape.cluster, shape.grid);
  if (kernel_.needs_cluster && !shape.cluster.given()) {
    fail(ErrorCode::bad_launch,
         "{} runs only in clusters, and leaves their size to the launch; give it with --cluster or "
         "LaunchConfig::cluster",
         name);
  }
  if (shape.cooperative && !device_.has_cooperative_launch) {
    fail(ErrorCode::bad_launch, "{} can't run cooperatively: {} doesn't support that", name, device_.name);
  }
  // The driver has no attribute for dependent launch. Like clusters, it arrived with sm_90.
  if (shape.dependent && !device_.has_clusters) {
    fail(ErrorCode::bad_launch, "{} can't have a dependent launch on {}: that needs sm_90 or later", name,
         name_and_arch(device_));
  }
  if (shape.priority.value_or(0) > 0) {
    fail(ErrorCode::bad_launch, "{} can't have a priority of {}: 0 is the lowest, and negative numbers are higher",
         name, shape.priority.value_or(0));
  }
  if (!shape.carveout) return;
  if (*shape.carveout < 0 || *shape.carveout > 100) {
    fail(ErrorCode::bad_launch, "{} can't have a carve-out of {}: it is a percentage, from 0 to 100", name,
         *shape.carveout);
  }
  if (device_.driver_version != 0 && device_.driver_version < first_driver_with_carveout) {
    fail(ErrorCode::unavailable, "{} can't have a carve-out for one launch: that needs a driver for CUDA 12.5", name);
  }
}

Dim3 ShapeRules::block_for(const Dim3& items, int threads) const noexcept {
  if (items.y == 1 && items.z == 1) return {threads};
  // A warp along x keeps neighbouring threads on neighbouring elements of a row.
  const std::int64_t most_x = std::min<std::int64_t>(threads, threads_per_warp);
  const std::int64_t y = block_side(items.y, threads / block_side(items.x, most_x));
  const std::int64_t z = block_side(items.z, std::min(threads / block_side(items.x, most_x) / y, max_block_.z));
  return {block_side(items.x, threads / y / z), y, z};
}

Dim3 ShapeRules::grid_for(const Dim3& items, const Dim3& block, const Dim3& cluster) const noexcept {
  const Dim3 grid(divide_rounding_up(items.x, block.x), divide_rounding_up(items.y, block.y),
                  divide_rounding_up(items.z, block.z));
  if (!is_constrained_ && !cluster.given()) return grid;
  const Dim3& unit = cluster.given() ? cluster : kernel_.required_cluster;
  if (!within(grid, max_grid_) || !within(unit, max_grid_)) return grid;
  const Dim3 clusters(divide_rounding_up(grid.x, unit.x), divide_rounding_up(grid.y, unit.y),
                      divide_rounding_up(grid.z, unit.z));
  return kernel_.grid_counts_clusters ? clusters : scaled(clusters, unit);
}

DeviceInfo device_like(const Architecture& architecture) {
  DeviceInfo info = any_device();
  info.arch = fmt::format("sm_{}", architecture.number);
  info.name = info.arch;
  info.max_registers_per_block = architecture.registers_per_block;
  info.max_shared_bytes_per_block = architecture.shared_bytes_per_block();
  info.has_clusters = architecture.has_clusters();
  return info;
}

const DeviceInfo& any_device() {
  static const DeviceInfo info{
      .name = "the largest GPU",
      .max_threads_per_block = 1024,
      .max_registers_per_block = 65'536,
      .max_shared_bytes_per_block =
          std::ranges::max(architectures(), {}, &Architecture::shared_bytes_per_block).shared_bytes_per_block(),
      .max_block = {1024, 1024, 64},
      .max_grid = {2'147'483'647, 65'535, 65'535},
      .has_clusters = true,
      .has_cooperative_launch = true};
  return info;
}

}  // namespace cukload::detail
