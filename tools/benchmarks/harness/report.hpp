#pragma once

// The rows of a benchmark's table.

#include "benchmarks/harness/measure.hpp"

#include <cstddef>
#include <span>
#include <string_view>

namespace cukload::benchmarks {

struct Unit {
  std::string_view name;
  double in_a_second;
  bool is_rate = false;  ///< Then `in_a_second` is the figure for work that takes one second.
};

inline constexpr Unit milliseconds{"ms", 1e3};
inline constexpr Unit microseconds{"us", 1e6};
inline constexpr Unit nanoseconds{"ns", 1e9};

/// For samples that each move `bytes`. A p99 is then the rate of the slow samples.
[[nodiscard]] constexpr Unit gigabytes_a_second(std::size_t bytes) {
  return {"GB/s", static_cast<double>(bytes) / 1e9, true};
}

/// The time, the ratio, and whether the target was met if there is one.
void print_result(const Result& result, Unit unit);
/// The first is the baseline.
void print_results(std::span<const Result> results, Unit unit);
/// The same with p50, p95 and p99, under a line of headings. A dash stands where the samples are too few.
void print_percentiles(std::span<const Result> results, Unit unit);
void print_time(std::string_view label, double seconds, Unit unit, std::string_view remark);
/// A count whose target is zero.
void print_must_be_zero(std::string_view label, std::size_t count);
void print_skipped(std::string_view label, std::string_view reason);
/// Another program's output, under a heading.
void print_quoted(std::string_view heading, std::string_view text);

}  // namespace cukload::benchmarks
