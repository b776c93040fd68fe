#pragma once

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"

#include <cstddef>
#include <vector>

namespace cukload::test {

/// Device 0, kept for the whole program because a context is slow to make.
[[nodiscard]] const Device& gpu();

/// Numbers from -1 to 1. They differ from call to call, but not from run to run.
[[nodiscard]] std::vector<float> random_floats(std::size_t count);

/// Checks every element, and reports the first that is further from its reference than `tolerance`.
void check_close(const std::vector<float>& actual, const std::vector<float>& reference, float tolerance = 0);

[[nodiscard]] std::vector<float> sums(const std::vector<float>& a, const std::vector<float>& b);

}  // namespace cukload::test
