#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::benchmarks {

/// One way of doing the work that is measured.
struct Contender {
  std::string label{};
  std::function<double()> sample{};  ///< Does the work once, and returns the seconds that it took.
  std::optional<double> target{};    ///< The most that it may take, as a multiple of the baseline.
};

struct Result {
  std::string label{};
  double seconds = 0;  ///< The median.
  /// The median of each round's ratio to the baseline, in which whatever slowed a whole round cancels.
  double ratio = 1;
  std::optional<double> target{};
};

/// Samples every contender once a round, each round starting with the next one. The first is the baseline.
/// An extra round at the start warms them up, and is not counted.
[[nodiscard]] std::vector<Result> interleave(std::span<const Contender> contenders, int rounds);

/// Samples a contender that is too slow to take part in every round, and compares it with `baseline`.
[[nodiscard]] Result sample_apart(const Contender& contender, int runs, const Result& baseline);

[[nodiscard]] double median(std::vector<double> values);

/// The wall time of `work`.
[[nodiscard]] double seconds_for(const std::function<void()>& work);

}  // namespace cukload::benchmarks
