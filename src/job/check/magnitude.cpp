#include "job/check/magnitude.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace cukload::job {
namespace {

double magnitude_at(const Array& array, std::size_t index) { return std::abs(detail::to_double(array.at(index))); }

/// Takes one number of each `step`, at a place that varies so that no column of a matrix is favoured.
std::vector<double> sample_of(const Array& array, std::size_t start, std::size_t count, std::size_t step) {
  std::vector<double> sample;
  for (std::size_t first = 0; first + step <= count; first += step) {
    const std::size_t offset = (first * 0x9E37'79B9'7F4A'7C15U >> 32U) % step;
    const double magnitude = magnitude_at(array, start + first + offset);
    if (magnitude > 0 && std::isfinite(magnitude)) sample.push_back(magnitude);
  }
  return sample;
}

}  // namespace

Magnitude typical_magnitude(const Array& array, std::size_t start, std::size_t count) {
  constexpr std::size_t sample_size = std::size_t{1} << 14U;
  constexpr std::size_t least_sample = 256;
  const std::size_t step = std::max<std::size_t>(1, count / sample_size);
  std::vector<double> sample = sample_of(array, start, count, step);
  if (step > 1 && sample.size() < least_sample) sample = sample_of(array, start, count, 1);
  if (sample.empty()) return {};
  std::ranges::sort(sample);
  sample.erase(std::ranges::lower_bound(sample, sample.back()) + 1, sample.end());

  constexpr double gap = 100;
  const std::size_t middle = (sample.size() - 1) / 2;
  for (std::size_t above = sample.size() / 20 + 1; above <= middle; ++above) {
    if (sample[above] > std::max(gap * sample[above - 1], 1.0))
      return {.typical = std::max(sample[(above - 1) / 2], 1.0), .sample_count = above};
  }
  return {.typical = sample[middle], .sample_count = sample.size()};
}

RisingPrefix rising_prefix(const Array& array) {
  constexpr std::size_t least_rises = 16;
  std::size_t rises = 0;
  std::size_t end = std::min<std::size_t>(1, array.count());
  for (; end < array.count() && magnitude_at(array, end) >= magnitude_at(array, end - 1); ++end)
    rises += magnitude_at(array, end) > magnitude_at(array, end - 1) ? 1U : 0U;
  if (rises < least_rises) return {};
  return {.length = end, .step = (magnitude_at(array, end - 1) - magnitude_at(array, 0)) / static_cast<double>(end)};
}

}  // namespace cukload::job
