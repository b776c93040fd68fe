#pragma once

// Whether the numbers of one array are close enough to those of another.

#include "image/scalar.hpp"
#include "values/array.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::cli {

/// A number matches if it is within `atol + rtol * |expected|` of what was expected.
struct Tolerance {
  double rtol = 0;
  double atol = 0;

  friend bool operator==(const Tolerance&, const Tolerance&) = default;
};

/// Exact for integers. For a floating type it allows for sums that are taken in another order.
[[nodiscard]] Tolerance default_tolerance(Scalar type) noexcept;

struct Mismatch {
  std::size_t index = 0;
  std::vector<std::size_t> coordinates{};  ///< One for each extent of the array.
  detail::Number actual{};
  detail::Number expected{};
};

struct Comparison {
  Tolerance tolerance{};
  std::size_t count = 0;
  std::size_t mismatches = 0;
  std::size_t unexpected_nans = 0;  ///< These are among the mismatches.
  /// The one furthest outside the tolerance, and the first of those. No number is further than a wrong NaN or infinity.
  std::optional<Mismatch> worst{};
  double max_difference = 0;  ///< Over all pairs of finite numbers, matching or not.
  bool zeros_would_pass = false;

  [[nodiscard]] bool passed() const noexcept { return mismatches == 0; }
};

/// Compares values, whatever their two types, and rounds neither. A NaN matches only a NaN, and an infinity only
/// itself. `expected` has as many numbers as `actual`, or one that stands for them all; otherwise this throws
/// `bad_argument`.
[[nodiscard]] Comparison compare(const Array& actual, const Array& expected, Tolerance tolerance);

/// Where the number with that index lies in an array of that shape.
[[nodiscard]] std::vector<std::size_t> coordinates_of(std::size_t index, const Shape& shape);

}  // namespace cukload::cli
