#pragma once

// Filling arrays. Each number given here has the array's own type.

#include "image/arguments/scalar.hpp"
#include "job/values/array.hpp"

#include <cstdint>
#include <string_view>

namespace cukload::job {

/// What an array's random numbers depend on, besides their index.
[[nodiscard]] std::uint64_t random_key(std::uint64_t seed, std::string_view name) noexcept;

void fill_constant(Array& array, detail::Number value) noexcept;

/// 0, 1, 2 and so on. The type must reach the last.
void fill_iota(Array& array) noexcept;

/// Evenly spread from `low` to `high`, which are finite and in order. Integers include both ends.
void fill_uniform(Array& array, std::uint64_t key, detail::Number low, detail::Number high) noexcept;

/// Mean 0 and variance 1. The type must be a floating one.
void fill_normal(Array& array, std::uint64_t key) noexcept;

}  // namespace cukload::job
