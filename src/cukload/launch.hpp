#pragma once

#include <cukload/dim3.hpp>
#include <cukload/native.hpp>

#include <cstddef>
#include <optional>

namespace cukload {

/// The shape of a launch, and where it runs. Fields are only ever appended.
struct LaunchConfig {
  Dim3 grid{};
  /// May be left out with `items`, and for a kernel that requires one block size.
  Dim3 block{};
  /// Dynamic shared memory for each block. Above 48 KiB, cukload opts the kernel in by itself.
  std::size_t shared_bytes = 0;
  StreamView stream{};
  /// In place of `grid`: launch at least this many threads in each dimension. See `cover`.
  Dim3 items{};
  /// The blocks in a cluster, from sm_90 on. The grid must be a whole number of clusters.
  Dim3 cluster{};
  /// All blocks run at once, so that the grid can synchronise. Without `grid` or `items`, the launch uses the largest
  /// grid that fits.
  bool cooperative = false;
  /// Programmatic dependent launch, from sm_90 on: the kernel may start before the previous kernel in the stream has
  /// ended, and must call `cudaGridDependencySynchronize` before reading the previous kernel's results.
  bool dependent = false;
  /// Overrides the stream's priority. As in CUDA, 0 is the lowest and each negative number is higher.
  std::optional<int> priority{};
  /// The percentage of an SM's L1 cache that the kernel would like as shared memory.
  std::optional<int> carveout{};
};

/// A launch with a thread for each of `items`, rounded up to whole blocks: the kernel checks its index. Unless `config`
/// gives the block, the block is chosen from occupancy and launch bounds. Zero items launch nothing.
[[nodiscard]] constexpr LaunchConfig cover(Dim3 items, LaunchConfig config = {}) noexcept {
  config.items = items.given() ? items : Dim3(0);
  return config;
}

/// Covers `items` with a given block, as in `cover(n, 256)`.
[[nodiscard]] constexpr LaunchConfig cover(Dim3 items, Dim3 block, LaunchConfig config = {}) noexcept {
  config.block = block.given() ? block : Dim3(0);
  return cover(items, config);
}

}  // namespace cukload
