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
};

inline constexpr Unit milliseconds{"ms", 1e3};
inline constexpr Unit nanoseconds{"ns", 1e9};

/// The time, the ratio, and whether the target was met if there is one.
void print_result(const Result& result, Unit unit);
/// The first is the baseline.
void print_results(std::span<const Result> results, Unit unit);
void print_time(std::string_view label, double seconds, Unit unit, std::string_view remark);
/// A count whose target is zero.
void print_must_be_zero(std::string_view label, std::size_t count);
void print_skipped(std::string_view label, std::string_view reason);
/// Another program's output, under a heading.
void print_quoted(std::string_view heading, std::string_view text);

}  // namespace cukload::benchmarks
