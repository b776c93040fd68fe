#pragma once

// The arithmetic of grids and blocks. Nothing here calls the driver, so a plan can be checked without a GPU.

#include <cukload/device_info.hpp>
#include <cukload/launch.hpp>
#include <cukload/signature.hpp>

#include "image/architectures.hpp"

#include <cstdint>
#include <string>

namespace cukload::detail {

/// "256" or "16x16": trailing extents of 1 are left out.
[[nodiscard]] std::string to_string(const Dim3& extents);

/// Whether each extent is from 1 to its limit.
[[nodiscard]] constexpr bool within(const Dim3& extents, const Dim3& limit) noexcept {
  return extents.x > 0 && extents.x <= limit.x && extents.y > 0 && extents.y <= limit.y && extents.z > 0 &&
         extents.z <= limit.z;
}

[[nodiscard]] constexpr bool covers_nothing(const Dim3& items) noexcept {
  return items.given() && items.x >= 0 && items.y >= 0 && items.z >= 0 &&
         (items.x == 0 || items.y == 0 || items.z == 0);
}

[[nodiscard]] constexpr bool has_attributes(const LaunchConfig& config) noexcept {
  return config.cluster.given() || config.cooperative || config.dependent || config.priority || config.carveout;
}

[[nodiscard]] constexpr std::int64_t volume(const Dim3& extents) noexcept { return extents.x * extents.y * extents.z; }

[[nodiscard]] constexpr Dim3 scaled(const Dim3& extents, const Dim3& by) noexcept {
  return {extents.x * by.x, extents.y * by.y, extents.z * by.z};
}

/// The blocks that run for a launch's grid, which for some kernels counts clusters.
[[nodiscard]] constexpr Dim3 blocks_in(const Dim3& grid, const KernelInfo& kernel) noexcept {
  return kernel.grid_counts_clusters && grid.given() ? scaled(grid, kernel.required_cluster) : grid;
}

/// Every GPU with clusters supports this many blocks in a cluster. A kernel must opt in to larger clusters, which may
/// not fit.
inline constexpr std::int64_t portable_cluster_blocks = 8;

/// What one kernel can be launched with on one GPU.
class ShapeRules {
public:
  /// `max_threads` is the driver's figure for this kernel, which allows for its registers.
  ShapeRules(const KernelInfo& kernel, const DeviceInfo& device, int max_threads) noexcept;

  [[nodiscard]] int max_threads() const noexcept { return max_threads_; }

  [[nodiscard]] bool allows_block(const Dim3& block) const noexcept {
    return within(block, max_block_) && block.x * block.y * block.z <= max_threads_ &&
           (!is_constrained_ || !kernel_.required_block.given() || block == kernel_.required_block);
  }

  [[nodiscard]] bool allows_grid(const Dim3& grid) const noexcept {
    return within(grid, max_grid_) && (!is_constrained_ || fills_clusters(grid));
  }

  /// Each throws `bad_launch` with the limit and its arithmetic, unless the value is allowed.
  void check_block(const Dim3& block) const;
  void check_grid(const Dim3& grid) const;
  void check_shared(std::size_t dynamic_bytes) const;
  void check_items(const LaunchConfig& config) const;
  /// Checks the launch attributes. If the shape has a grid, also checks that the cluster divides the grid.
  void check_attributes(const LaunchConfig& shape) const;

  /// A block of about `threads`, shaped to suit `items`.
  [[nodiscard]] Dim3 block_for(const Dim3& items, int threads) const noexcept;
  /// The fewest whole blocks, and whole clusters, that cover `items`. `block` must already have been checked.
  [[nodiscard]] Dim3 grid_for(const Dim3& items, const Dim3& block, const Dim3& cluster = {}) const noexcept;

private:
  [[nodiscard]] bool fills_clusters(const Dim3& grid) const noexcept;
  void check_cluster(const Dim3& cluster, const Dim3& grid) const;

  Dim3 max_block_;
  Dim3 max_grid_;
  int max_threads_;
  bool is_constrained_;  // The kernel requires a block or a cluster.
  const KernelInfo& kernel_;
  const DeviceInfo& device_;
};

/// The limits that hold on every supported GPU, except that shared memory is the largest of any GPU.
[[nodiscard]] const DeviceInfo& any_device();
/// The limits of an architecture, for planning without a GPU.
[[nodiscard]] DeviceInfo device_like(const Architecture& architecture);

}  // namespace cukload::detail
