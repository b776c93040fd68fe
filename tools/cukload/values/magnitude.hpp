#pragma once

// How large a reference's numbers are, which the default tolerances follow.

#include "values/array.hpp"

#include <cstddef>

namespace cukload::cli {

/// The median magnitude of `count` numbers from `start` on; of an even sample, if they are many. Zeros, NaNs and
/// infinities are left out, and so are repeats of the largest, which are likely a mask. 0 if nothing is left.
[[nodiscard]] double typical_magnitude(const Array& array, std::size_t start, std::size_t count);

/// How many numbers the array begins with that only grow, as a running sum's do while nothing cancels. 0 if they are
/// so few that it may be chance.
[[nodiscard]] std::size_t rising_start(const Array& array);

}  // namespace cukload::cli
