#include "measure/statistics.hpp"

#include <cukload/timing.hpp>

#include "support/fail.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace cukload {
namespace {

/// The nearest-rank percentile. Returns nothing if there are too few samples for any to lie above that rank.
std::optional<double> percentile(const std::vector<double>& sorted, std::size_t percent) {
  const std::size_t rank = ((sorted.size() * percent) + 99) / 100;
  return rank < sorted.size() ? std::optional(sorted[rank - 1]) : std::nullopt;
}

/// How many samples lie outside each end of the median's interval. The number below the true median is binomial,
/// whatever the samples' own distribution.
std::size_t outside_interval(std::size_t count) {
  if (count < detail::min_samples_for_interval) return 0;
  const auto n = static_cast<double>(count);
  return static_cast<std::size_t>((n + 1 - (1.96 * std::sqrt(n))) / 2) - 1;
}

}  // namespace

Distribution distribution(std::span<const double> samples) {
  if (samples.empty()) detail::fail(ErrorCode::bad_argument, "can't summarise no samples");
  const auto odd = std::ranges::find_if(samples, [](double value) { return !std::isfinite(value); });
  if (odd != samples.end()) {
    detail::fail(ErrorCode::bad_argument, "can't summarise the samples: number {} is {}", odd - samples.begin(), *odd);
  }
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const std::size_t count = sorted.size();
  const std::size_t outside = outside_interval(count);
  return {.count = count,
          .min = sorted.front(),
          .max = sorted.back(),
          .p50 = (sorted[(count - 1) / 2] / 2) + (sorted[count / 2] / 2),
          .p95 = percentile(sorted, 95),
          .p99 = percentile(sorted, 99),
          .p50_low = sorted[outside],
          .p50_high = sorted[count - 1 - outside]};
}

namespace detail {

Ratio paired_ratio(std::span<const double> numerators, std::span<const double> denominators) {
  if (numerators.size() != denominators.size()) {
    fail(ErrorCode::bad_argument, "can't pair {} samples with {}", numerators.size(), denominators.size());
  }
  std::vector<double> ratios;
  for (std::size_t i = 0; i < numerators.size(); ++i) {
    if (denominators[i] > 0) ratios.push_back(numerators[i] / denominators[i]);
  }
  if (ratios.empty()) fail(ErrorCode::bad_argument, "can't take a ratio: no sample to divide by is above 0");
  const Distribution spread = distribution(ratios);
  return {.value = spread.p50, .low = spread.p50_low, .high = spread.p50_high};
}

RunComparison compare_runs(std::span<const double> before, std::span<const double> now, double threshold) {
  const Distribution earlier = distribution(before);
  const Distribution later = distribution(now);
  if (earlier.p50 <= 0) fail(ErrorCode::bad_argument, "can't compare with a run whose median is {}", earlier.p50);
  const Ratio ratio{
      .value = later.p50 / earlier.p50,
      .low = later.p50_low / earlier.p50_high,
      .high = earlier.p50_low > 0 ? later.p50_high / earlier.p50_low : std::numeric_limits<double>::infinity()};
  if (std::min(earlier.count, later.count) < min_samples_for_interval) return {.ratio = ratio};
  if (ratio.low > 1 + threshold) return {.ratio = ratio, .verdict = Verdict::slower};
  return {.ratio = ratio, .verdict = ratio.high < 1 - threshold ? Verdict::faster : Verdict::same};
}

}  // namespace detail
}  // namespace cukload
