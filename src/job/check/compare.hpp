#pragma once

// Whether the numbers of one array are close enough to those of another.

#include "image/arguments/scalar.hpp"
#include "job/values/array.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::job {

/// A number matches if it is within `atol + rtol * |expected|` of what was expected.
struct Tolerance {
  double rtol = 0;
  double atol = 0;

  friend bool operator==(const Tolerance&, const Tolerance&) = default;
};

/// A tolerance whose `atol` still depends on the reference's magnitude.
struct ToleranceRule {
  double rtol = 0;
  double atol = 0;
  double share = 0;  ///< This share of the reference's typical magnitude is added to `atol`.
  bool is_default = false;
};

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
  /// The first of the mismatches furthest outside the tolerance. A wrong NaN or infinity counts as furthest.
  std::optional<Mismatch> worst{};
  double max_difference = 0;  ///< Over all pairs of finite numbers, matching or not.
  /// The L2 norm of the differences over that of the reference. Infinite if only the reference's norm is 0.
  double relative_error = 0;
  bool zeros_would_pass = false;
  /// The array is empty, or the default tolerance can't tell a nonzero reference from zeros.
  bool proves_nothing = false;

  [[nodiscard]] bool passed() const noexcept { return mismatches == 0 && !proves_nothing; }
};

/// Compares values, whatever their two types, and rounds neither. A NaN matches only a NaN, and an infinity only
/// itself. `expected` has as many numbers as `actual`, or one that stands for them all; otherwise this throws
/// `bad_argument`.
[[nodiscard]] Comparison compare(const Array& actual, const Array& expected, ToleranceRule rule);

/// Where the number with that index lies in an array of that shape.
[[nodiscard]] std::vector<std::size_t> coordinates_of(std::size_t index, const Shape& shape);

}  // namespace cukload::job
