#pragma once

#include <concepts>
#include <cstdint>

namespace cukload {

/// A grid, a block, or a count of items, in up to three dimensions.
///
/// The extents are wide and signed, so that a negative or huge extent is refused instead of wrapping.
struct Dim3 {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;

  /// "Not given". `Dim3(0)` is different: a given extent of zero.
  constexpr Dim3() = default;

  template <std::integral X, std::integral Y = int, std::integral Z = int>
  constexpr Dim3(X width, Y height = 1, Z depth = 1) noexcept
      : x(static_cast<std::int64_t>(width)),
        y(static_cast<std::int64_t>(height)),
        z(static_cast<std::int64_t>(depth)) {}

  /// From CUDA's `dim3`.
  template <class Other>
    requires requires(Other other) { other.x + other.y + other.z; }
  constexpr Dim3(const Other& other) noexcept : Dim3(other.x, other.y, other.z) {}

  [[nodiscard]] constexpr bool given() const noexcept { return x != 0 || y != 0 || z != 0; }

  friend constexpr bool operator==(const Dim3&, const Dim3&) = default;
};

}  // namespace cukload
