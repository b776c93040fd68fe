#pragma once

// The project's one table of GPU architectures, for whatever must be known without asking a GPU.

#include <cstddef>
#include <span>

namespace cukload::detail {

inline constexpr int threads_per_warp = 32;

struct Architecture {
  int number = 0;  ///< 90 for sm_90.
  int warps_per_sm = 0;
  std::size_t shared_kib_per_sm = 0;
  /// Fused multiply-adds that an SM finishes in a cycle; 0 if the rate isn't known.
  int fp32_lanes = 0;
  int fp64_lanes = 0;
  int fp16_lanes = 0;
  int tensor_fp16_lanes = 0;  ///< Dense. TF32 has half as many, and 8-bit types twice.
  int tensor_fp64_lanes = 0;
  /// A Tegra runs only its own cubins, and its cubins run nowhere else.
  bool is_tegra = false;
  int registers_per_block = 65'536;

  /// The shared memory that the system reserves in each block.
  [[nodiscard]] constexpr std::size_t reserved_shared_bytes() const noexcept { return number >= 80 ? 1024 : 0; }
  [[nodiscard]] constexpr std::size_t shared_bytes_per_block() const noexcept {
    return number < 70 ? std::size_t{48} * 1024 : shared_kib_per_sm * 1024 - reserved_shared_bytes();
  }
  [[nodiscard]] constexpr bool has_clusters() const noexcept { return number >= 90; }
};

/// From the oldest to the newest.
[[nodiscard]] std::span<const Architecture> architectures() noexcept;

/// Returns null for an architecture that isn't in the table.
[[nodiscard]] const Architecture* find_architecture(int number) noexcept;

}  // namespace cukload::detail
