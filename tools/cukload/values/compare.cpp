#include "values/compare.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"
#include "values/typed.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

namespace cukload::cli {
namespace {

/// Numbers are widened a run at a time, so that the type is chosen once a run and the copies stay in the cache.
constexpr std::size_t run_length = 1024;

static_assert(std::numeric_limits<long double>::digits >= 64, "64-bit integers are compared as long doubles");

bool is_wide_integer(Scalar type) noexcept { return type == Scalar::i64 || type == Scalar::u64; }

/// Reads an array as `Real`s, a type that holds each of its numbers exactly.
template <class Real>
class Reader {
public:
  explicit Reader(const Array& array) : array_(&array), run_(run_length) {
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

template <class Real>
struct Tally {
  Comparison found{};
  std::size_t worst_index = 0;
  Real worst_excess = 0;

  [[nodiscard]] Real allowed(Real expected) const {
    return found.tolerance.atol + found.tolerance.rtol * std::abs(expected);
  }

  void add(std::size_t index, Real actual, Real expected) {
    Real excess = std::numeric_limits<Real>::infinity();
    if (std::isfinite(actual) && std::isfinite(expected)) {
      const Real difference = std::abs(actual - expected);
      found.max_difference = std::max(found.max_difference, static_cast<double>(difference));
      if (difference <= allowed(expected)) return;
      excess = difference - allowed(expected);
    } else if (actual == expected || (std::isnan(actual) && std::isnan(expected))) {
      return;
    }
    ++found.mismatches;
    if (std::isnan(actual)) ++found.unexpected_nans;
    if (excess <= worst_excess) return;
    worst_excess = excess;
    worst_index = index;
  }

  [[nodiscard]] bool zero_matches(std::span<const Real> expected) const {
    return std::ranges::all_of(expected, [&](Real one) { return std::isfinite(one) && std::abs(one) <= allowed(one); });
  }
};

bool same_bytes(const Array& actual, const Array& expected, std::size_t start, std::size_t count) {
  if (actual.type() != expected.type() || actual.count() != expected.count()) return false;
  const std::size_t size = detail::size_of(actual.type());
  return std::memcmp(&actual.bytes()[start * size], &expected.bytes()[start * size], count * size) == 0;
}

template <class Real>
Comparison compare_as(const Array& actual, const Array& expected, Tolerance tolerance) {
  Tally<Real> tally{.found = {.tolerance = tolerance, .count = actual.count(), .zeros_would_pass = actual.count() > 0}};
  Comparison& found = tally.found;
  Reader<Real> actual_reader(actual);
  Reader<Real> expected_reader(expected);
  for (std::size_t start = 0; start < actual.count(); start += run_length) {
    const std::size_t count = std::min(run_length, actual.count() - start);
    if (found.zeros_would_pass)
      found.zeros_would_pass = tally.zero_matches({expected_reader.read(start, count), count});
    if (same_bytes(actual, expected, start, count)) continue;
    const Real* const got = actual_reader.read(start, count);
    const Real* const wanted = expected_reader.read(start, count);
    for (std::size_t at = 0; at < count; ++at) tally.add(start + at, got[at], wanted[at]);
  }
  if (found.passed()) return found;
  const std::size_t index = tally.worst_index;
  found.worst = {.index = index,
                 .coordinates = coordinates_of(index, actual.shape()),
                 .actual = actual.at(index),
                 .expected = expected.at(expected.count() == 1 ? 0 : index)};
  return found;
}

}  // namespace

Tolerance default_tolerance(Scalar type) noexcept {
  // The narrow types are summed in f32 and rounded once, so they get two steps of their own spacing, and fp8 one.
  switch (type) {
    case Scalar::f64: return {.rtol = 1e-9, .atol = 1e-12};
    case Scalar::f32: return {.rtol = 1e-4, .atol = 1e-5};
    case Scalar::f16: return {.rtol = 2e-3, .atol = 1e-4};
    case Scalar::bf16: return {.rtol = 1.6e-2, .atol = 1e-3};
    case Scalar::f8e4m3: return {.rtol = 0.125, .atol = 2e-3};
    case Scalar::f8e5m2: return {.rtol = 0.25, .atol = 2e-3};
    default: return {};
  }
}

Comparison compare(const Array& actual, const Array& expected, Tolerance tolerance) {
  if (expected.count() != actual.count() && expected.count() != 1) {
    detail::fail(ErrorCode::bad_argument, "can't compare {} with {}", detail::counted(actual.count(), "number"),
                 detail::grouped(expected.count()));
  }
  if (is_wide_integer(actual.type()) || is_wide_integer(expected.type())) {
    return compare_as<long double>(actual, expected, tolerance);
  }
  return compare_as<double>(actual, expected, tolerance);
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

}  // namespace cukload::cli
