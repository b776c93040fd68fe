#include "job/check/compare.hpp"

#include "job/check/magnitude.hpp"
#include "job/values/typed.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <utility>

namespace cukload::job {
namespace {

/// Numbers are widened a run at a time, so that the type is chosen once a run and the copies stay in the cache.
constexpr std::size_t run_length = 1024;

static_assert(std::numeric_limits<long double>::digits >= 64, "64-bit integers are compared as long doubles");

bool is_wide_integer(Scalar type) noexcept { return type == Scalar::i64 || type == Scalar::u64; }

/// Reads an array as `Real`s, a type that holds each of its numbers exactly.
template <class Real>
class WideningReader {
public:
  explicit WideningReader(const Array& array) : array_(&array), run_(run_length) {
    const std::size_t size = detail::size_of(array.type());
    if (size > 2 || array.count() < std::size_t{1} << (8 * size)) return;
    table_.resize(std::size_t{1} << (8 * size));
    for (std::size_t bits = 0; bits < table_.size(); ++bits) {
      table_[bits] = detail::to_double({.type = array.type(), .bits = bits});
    }
  }

  /// Valid until the next call. An array of one number repeats it.
  const Real* read(std::size_t start, std::size_t count) {
    if (array_->count() != 1) {
      widen(start, count);
    } else if (!repeated_) {
      widen(0, 1);
      std::ranges::fill(run_, Real{run_.front()});
      repeated_ = true;
    }
    return run_.data();
  }

private:
  template <class T>
  void cast(std::size_t start, std::size_t count) {
    const std::byte* const data = array_->bytes().data();
    for (std::size_t at = 0; at < count; ++at) run_[at] = static_cast<Real>(load<T>(data, start + at));
  }

  template <class Bits>
  void look_up(std::size_t start, std::size_t count) {
    const std::byte* const data = array_->bytes().data();
    for (std::size_t at = 0; at < count; ++at) run_[at] = table_[load<Bits>(data, start + at)];
  }

  void widen(std::size_t start, std::size_t count) {
    switch (array_->type()) {
      case Scalar::f32: cast<float>(start, count); return;
      case Scalar::f64: cast<double>(start, count); return;
      case Scalar::i32: cast<std::int32_t>(start, count); return;
      case Scalar::u32: cast<std::uint32_t>(start, count); return;
      case Scalar::i64: cast<std::int64_t>(start, count); return;
      case Scalar::u64: cast<std::uint64_t>(start, count); return;
      default: break;
    }
    if (table_.empty()) {
      for (std::size_t at = 0; at < count; ++at) run_[at] = detail::to_double(array_->at(start + at));
    } else if (detail::size_of(array_->type()) == 1) {
      look_up<std::uint8_t>(start, count);
    } else {
      look_up<std::uint16_t>(start, count);
    }
  }

  const Array* array_;
  std::vector<Real> run_;
  std::vector<double> table_;  ///< Every value of a narrow type, where the array is long enough to repay making it.
  bool repeated_ = false;
};

/// Gives each number its own `atol`. A sum's error grows with its terms, whose size the neighbouring numbers suggest.
class AbsoluteTolerance {
public:
  AbsoluteTolerance(const Array& expected, ToleranceRule rule)
      : expected_(&expected),
        rule_(rule),
        typical_(rule.share > 0 ? typical_magnitude(expected, 0, expected.count()).typical : 0),
        rising_(rule.share > 0 ? rising_prefix(expected) : RisingPrefix{}) {}

  [[nodiscard]] Tolerance usual() const { return {.rtol = rule_.rtol, .atol = rule_.atol + rule_.share * typical_}; }

  /// Whether a number may be that far off, beyond its relative tolerance.
  [[nodiscard]] bool allows(double excess, std::size_t index, bool is_zero) {
    const double scaled = excess - rule_.atol;
    if (scaled <= 0) return true;
    // A running sum that is off by one term is off by about a step.
    if (index < rising_.length) return scaled <= std::min(rule_.share * typical_, rising_.step / 4);
    if (scaled <= rule_.share * (is_zero ? std::min(typical_, 1.0) : typical_)) return true;
    if (rule_.share == 0 || expected_->count() < neighbours) return scaled <= rule_.share * typical_;

    // The neighbours may be larger than is typical, as in the first rows of causal attention. A zero among zeros or a
    // mask's values is no sum of large terms.
    constexpr std::size_t least_nonzero = 4;
    const std::size_t start = std::min(index - index % neighbours, expected_->count() - neighbours);
    if (std::exchange(near_start_, start) != start) near_ = typical_magnitude(*expected_, start, neighbours);
    return near_.sample_count >= least_nonzero && scaled <= rule_.share * std::max(typical_, near_.typical);
  }

private:
  static constexpr std::size_t neighbours = 64;

  const Array* expected_;
  ToleranceRule rule_;
  double typical_;
  RisingPrefix rising_;
  std::size_t near_start_ = std::numeric_limits<std::size_t>::max();
  Magnitude near_;
};

template <class Real>
struct ComparisonTotals {
  AbsoluteTolerance absolute;
  Comparison found{};
  std::size_t worst_index = 0;
  Real worst_excess = 0;
  long double error_squares = 0;
  long double expected_squares = 0;

  void add(std::size_t index, Real actual, Real expected) {
    Real excess = std::numeric_limits<Real>::infinity();
    if (std::isfinite(actual) && std::isfinite(expected)) {
      const Real difference = std::abs(actual - expected);
      found.max_difference = std::max(found.max_difference, static_cast<double>(difference));
      error_squares += static_cast<long double>(difference) * difference;
      excess = difference - found.tolerance.rtol * std::abs(expected);
      if (absolute.allows(static_cast<double>(excess), index, expected == 0)) return;
    } else if (actual == expected || (std::isnan(actual) && std::isnan(expected))) {
      return;
    }
    ++found.mismatches;
    if (std::isnan(actual)) ++found.unexpected_nans;
    if (excess <= worst_excess) return;
    worst_excess = excess;
    worst_index = index;
  }

  void add_expected(std::span<const Real> run) {
    const auto [rtol, atol] = found.tolerance;
    for (const Real one : run) {
      if (std::isfinite(one)) expected_squares += static_cast<long double>(one) * one;
      found.zeros_would_pass =
          found.zeros_would_pass && std::isfinite(one) && std::abs(one) <= atol + rtol * std::abs(one);
    }
  }
};

bool same_bytes(const Array& actual, const Array& expected, std::size_t start, std::size_t count) {
  if (actual.type() != expected.type() || actual.count() != expected.count()) return false;
  const std::size_t size = detail::size_of(actual.type());
  return std::memcmp(&actual.bytes()[start * size], &expected.bytes()[start * size], count * size) == 0;
}

template <class Real>
Comparison compare_as(const Array& actual, const Array& expected, ToleranceRule rule) {
  ComparisonTotals<Real> totals{.absolute = AbsoluteTolerance(expected, rule)};
  Comparison& found = totals.found;
  found.tolerance = totals.absolute.usual();
  found.count = actual.count();
  found.zeros_would_pass = actual.count() > 0;
  WideningReader<Real> actual_reader(actual);
  WideningReader<Real> expected_reader(expected);
  for (std::size_t start = 0; start < actual.count(); start += run_length) {
    const std::size_t count = std::min(run_length, actual.count() - start);
    const Real* const expected_run = expected_reader.read(start, count);
    totals.add_expected({expected_run, count});
    if (same_bytes(actual, expected, start, count)) continue;
    const Real* const actual_run = actual_reader.read(start, count);
    for (std::size_t at = 0; at < count; ++at) totals.add(start + at, actual_run[at], expected_run[at]);
  }
  const bool is_zero = totals.expected_squares == 0;
  if (totals.error_squares > 0)
    found.relative_error = static_cast<double>(std::sqrt(totals.error_squares / totals.expected_squares));
  found.proves_nothing = found.count == 0 || (rule.is_default && found.zeros_would_pass && !is_zero);
  if (found.mismatches == 0) return found;

  const std::size_t index = totals.worst_index;
  found.worst = {.index = index,
                 .coordinates = coordinates_of(index, actual.shape()),
                 .actual = actual.at(index),
                 .expected = expected.at(expected.count() == 1 ? 0 : index)};
  return found;
}

}  // namespace

Comparison compare(const Array& actual, const Array& expected, ToleranceRule rule) {
  if (expected.count() != actual.count() && expected.count() != 1) {
    detail::fail(ErrorCode::bad_argument, "can't compare {} with {}", detail::counted(actual.count(), "number"),
                 detail::grouped(expected.count()));
  }
  if (is_wide_integer(actual.type()) || is_wide_integer(expected.type())) {
    return compare_as<long double>(actual, expected, rule);
  }
  return compare_as<double>(actual, expected, rule);
}

std::vector<std::size_t> coordinates_of(std::size_t index, const Shape& shape) {
  std::vector<std::size_t> coordinates(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 0) break;
    coordinates[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinates;
}

}  // namespace cukload::job
