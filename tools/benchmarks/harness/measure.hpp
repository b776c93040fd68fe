#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::benchmarks {

enum class Percentile : std::uint8_t { p50, p99 };

/// The most that a contender may take, as a multiple of the baseline.
struct Target {
  // NOLINTNEXTLINE(*-explicit-*): a bare number is the usual target, on the median.
  constexpr Target(double most, Percentile judged_on = Percentile::p50) noexcept : ratio(most), on(judged_on) {}

  double ratio;
  Percentile on;
};

[[nodiscard]] constexpr Target at_most(double times, Percentile on = Percentile::p50) { return {times, on}; }
[[nodiscard]] constexpr Target faster_by(double times, Percentile on = Percentile::p50) { return {1 / times, on}; }

/// One way of doing the work that is measured.
struct Contender {
  std::string label{};
  std::function<double()> sample{};  ///< Does the work once, and returns the seconds that it took.
  std::optional<Target> target{};
};

struct Result {
  std::string label{};
  double seconds = 0;  ///< The median.
  /// The median of each round's ratio to the baseline, in which whatever slowed a whole round cancels.
  double ratio = 1;
  std::optional<Target> target{};
  std::size_t samples = 0;
  /// Each is given only if a sample lies above it, which takes 20 and 100 samples: with fewer it is the maximum.
  std::optional<double> p95{};
  std::optional<double> p99{};
  std::optional<double> p99_ratio{};  ///< To the baseline's p99.
};

/// Samples every contender once a round, each round starting with the next one. The first is the baseline.
/// An extra round at the start warms them up, and is not counted.
[[nodiscard]] std::vector<Result> interleave(std::span<const Contender> contenders, int rounds);

/// Samples a contender that is too slow to take part in every round, and compares it with `baseline`.
[[nodiscard]] Result sample_apart(const Contender& contender, int runs, const Result& baseline);

/// The result for seconds that a benchmark has gathered by itself, as a baseline.
[[nodiscard]] Result summarize(std::string label, std::vector<double> samples);
/// The same, compared with `baseline`.
[[nodiscard]] Result summarize(std::string label, std::vector<double> samples, const Result& baseline,
                               std::optional<Target> target = {});

[[nodiscard]] double median(std::vector<double> values);

/// The wall time of `work`.
[[nodiscard]] double seconds_for(const std::function<void()>& work);

}  // namespace cukload::benchmarks
