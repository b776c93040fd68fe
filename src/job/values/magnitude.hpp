#pragma once

// How large a reference's numbers are, which the default tolerances follow.

#include "job/values/array.hpp"

#include <cstddef>

namespace cukload::job {

struct Magnitude {
  double typical = 0;
  std::size_t sample_count = 0;  ///< How many numbers it rests on.
};

/// The median magnitude of `count` numbers from `start` on; of an even sample, if they are many. Zeros, NaNs and
/// infinities are left out, and so is what looks like a mask: repeats of the largest, and numbers above 1 that stand
/// far apart from the rest.
[[nodiscard]] Magnitude typical_magnitude(const Array& array, std::size_t start, std::size_t count);

/// The numbers that an array begins with that only grow, as a running sum's do while nothing cancels.
struct RisingPrefix {
  std::size_t length = 0;  ///< 0 if they are so few that it may be chance.
  double step = 0;         ///< On average.
};

[[nodiscard]] RisingPrefix rising_prefix(const Array& array);

}  // namespace cukload::job
