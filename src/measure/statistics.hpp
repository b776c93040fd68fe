#pragma once

#include <cstddef>
#include <span>

namespace cukload::detail {

/// The fewest samples that give the median a 95% interval. With fewer, even their whole range is less certain.
inline constexpr std::size_t min_samples_for_interval = 6;

/// An estimate, with its 95% confidence interval.
struct Ratio {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// The median of `numerators[i] / denominators[i]`, for samples taken in turn. Pairs whose denominator isn't positive
/// are left out. Throws `bad_argument` if the counts differ or no pair is left.
[[nodiscard]] Ratio paired_ratio(std::span<const double> numerators, std::span<const double> denominators);

enum class Verdict { same, faster, slower };

struct RunComparison {
  Ratio ratio{};  ///< The median now over the median before.
  /// `same` unless the whole of `ratio`'s interval lies further from 1 than the threshold.
  Verdict verdict = Verdict::same;
};

/// Compares two runs that were measured separately. Runs differ by more than their own samples suggest, so `threshold`
/// is the share that still counts as noise. Under 6 samples on either side, the verdict is `same`. Throws
/// `bad_argument` as `distribution` does, and if the median of `before` isn't positive.
[[nodiscard]] RunComparison compare_runs(std::span<const double> before, std::span<const double> now,
                                         double threshold = 0.02);

}  // namespace cukload::detail
