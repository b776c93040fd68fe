#pragma once

// How large a reference's numbers are, which the default tolerances follow.

#include "job/values/array.hpp"

#include <cstddef>

namespace cukload::job {

struct Magnitude {
  double typical = 0;
  std::size_t sample_count = 0;  ///< How many numbers `typical` was taken from.
};

/// The median magnitude of `count` numbers from `start` on; of an even sample, if they are many. Zeros, NaNs and
/// infinities are left out, and so is what looks like a mask: repeats of the largest, and numbers above 1 that stand
/// far apart from the rest.
[[nodiscard]] Magnitude typical_magnitude(const Array& array, std::size_t start, std::size_t count);

/// A prefix of an array whose magnitudes only grow, as a running sum's do while nothing cancels.
struct RisingPrefix {
  std::size_t length = 0;  ///< 0 if the prefix is short enough to be chance.
  double step = 0;         ///< The average growth from one number to the next.
};

[[nodiscard]] RisingPrefix rising_prefix(const Array& array);

}  // namespace cukload::job
