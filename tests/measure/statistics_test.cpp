#include "measure/statistics.hpp"

#include <cukload/timing.hpp>

#include "harness/check.hpp"
#include "measure/sampling.hpp"
#include "measure/throttle.hpp"

#include <cmath>
#include <numeric>

namespace cukload::test {
namespace {

using detail::Verdict;

/// `count`, `count - 1`, ..., 1.
std::vector<double> descending(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1.0);
  return values;
}

/// 101 samples, evenly from `centre - spread` to `centre + spread`.
std::vector<double> around(double centre, double spread) {
  std::vector<double> values = descending(101);
  for (double& value : values) value = centre + ((value - 51) / 50 * spread);
  return values;
}

TEST_CASE("a distribution has nearest-rank percentiles and the median's interval") {
  const Distribution found = distribution(descending(100));
  CHECK_EQ(found.count, 100);
  CHECK_EQ(found.min, 1);
  CHECK_EQ(found.max, 100);
  CHECK_EQ(found.p50, 50.5);
  CHECK_EQ(found.p95.value_or(0), 95);
  CHECK_EQ(found.p99.value_or(0), 99);
  CHECK_EQ(found.p50_low, 40);
  CHECK_EQ(found.p50_high, 61);
}

TEST_CASE("few samples support no tail, and no narrower interval than their range") {
  CHECK_FALSE(distribution(descending(19)).p95.has_value());
  CHECK_EQ(distribution(descending(20)).p95.value_or(0), 19);
  CHECK_FALSE(distribution(descending(99)).p99.has_value());
  for (std::size_t count = 1; count <= 8; ++count) {
    const Distribution found = distribution(descending(count));
    CHECK_EQ(found.p50, static_cast<double>(count + 1) / 2);
    CHECK_EQ(found.p50_low, found.min);
    CHECK_EQ(found.p50_high, found.max);
  }
}

TEST_CASE("samples that are missing or not finite are refused") {
  check_error(ErrorCode::bad_argument, {"no samples"}, [] { static_cast<void>(distribution({})); });
  check_error(ErrorCode::bad_argument, {"number 1 is nan"},
              [] { static_cast<void>(distribution(std::vector{1.0, std::nan("")})); });
}

TEST_CASE("a paired ratio cancels drift") {
  const std::vector<double> drifting = descending(50);
  std::vector<double> doubled = drifting;
  for (double& value : doubled) value *= 2;
  const detail::Ratio ratio = detail::paired_ratio(doubled, drifting);
  CHECK_EQ(ratio.value, 2);
  CHECK_EQ(ratio.low, 2);
  CHECK_EQ(ratio.high, 2);
  CHECK_EQ(detail::paired_ratio(std::vector{1.0, 6.0}, std::vector{0.0, 2.0}).value, 3);
  check_error(ErrorCode::bad_argument, {"50 samples with 3"},
              [&] { static_cast<void>(detail::paired_ratio(doubled, descending(3))); });
}

TEST_CASE("a change must clear both the samples' noise and the threshold") {
  CHECK(detail::compare_runs(around(100, 1), around(105, 1)).verdict == Verdict::slower);
  CHECK(detail::compare_runs(around(100, 1), around(95, 1)).verdict == Verdict::faster);
  CHECK(detail::compare_runs(around(100, 0), around(101, 0)).verdict == Verdict::same);
  CHECK(detail::compare_runs(around(100, 0), around(101, 0), 0.005).verdict == Verdict::slower);
  CHECK(detail::compare_runs(around(100, 30), around(105, 30)).verdict == Verdict::same);
  const detail::RunComparison few = detail::compare_runs(std::vector{1.0, 1.0}, std::vector{3.0, 3.0});
  CHECK(few.verdict == Verdict::same);
  CHECK_EQ(few.ratio.value, 3);
}

TEST_CASE("a stage has a median only if half of the launches have it") {
  const std::vector<detail::LaunchStages> launches{{.api_us = 3, .done_us = 9, .queued_us = 1, .ended_us = 6},
                                                   {.api_us = 5, .done_us = 8, .ended_us = 8},
                                                   {.api_us = 4, .done_us = 20}};
  const detail::LaunchStages median = detail::median_stages(launches);
  CHECK_EQ(median.api_us, 4);
  CHECK_EQ(median.done_us, 9);
  CHECK_EQ(median.ended_us.value_or(0), 7);
  CHECK_FALSE(median.queued_us.has_value());
}

TEST_CASE("idling and clocks that were set aren't throttling") {
  CHECK(detail::throttle_reasons(0x1 | 0x2 | 0x100).empty());
  CHECK(detail::throttle_reasons(0x4 | 0x20 | 0x40) == std::vector<std::string>{"power cap", "temperature"});
}

}  // namespace
}  // namespace cukload::test
