#pragma once

#include "image/arguments/scalar.hpp"
#include "job/values/array.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace cukload::job {

/// What a person wants to know of a buffer at a glance. `detail::to_string` prints its numbers.
struct Summary {
  std::vector<detail::Number> first{};
  /// Of all but the NaNs; nothing if there is no other number.
  std::optional<detail::Number> min{};
  std::optional<detail::Number> max{};
  std::size_t nans = 0;
  std::size_t infinities = 0;
};

[[nodiscard]] Summary summarize(const Array& array, std::size_t first_count = 8);

/// How many numbers differ, bit for bit, between two arrays of one type and size.
[[nodiscard]] std::size_t count_changed(const Array& before, const Array& after);

}  // namespace cukload::job
