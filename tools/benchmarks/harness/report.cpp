#include "benchmarks/harness/report.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::benchmarks {
namespace {

void print_row(std::string_view label, std::string_view rest) { fmt::print("  {:<54}{}\n", label, rest); }

std::string_view verdict(bool met) { return met ? "met" : "MISSED"; }

}  // namespace

void print_time(std::string_view label, double seconds, Unit unit, std::string_view remark) {
  const double time = seconds * unit.in_a_second;
  print_row(label, fmt::format("{:8.{}f} {}   {}", time, time < 10 ? 2 : 1, unit.name, remark));
}

void print_result(const Result& result, Unit unit) {
  // A large gain is easier to read the other way up.
  const bool inverted = result.target.value_or(result.ratio) < 0.5;
  std::string remark =
      inverted ? fmt::format("{:.1f} x faster", 1 / result.ratio) : fmt::format("{:.3f} x", result.ratio);
  if (const auto& target = result.target) {
    remark += fmt::format("   target {:g} x: {}", inverted ? 1 / *target : *target, verdict(result.ratio <= *target));
  }
  print_time(result.label, result.seconds, unit, remark);
}

void print_results(std::span<const Result> results, Unit unit) {
  print_time(results.front().label, results.front().seconds, unit, "baseline");
  for (const Result& result : results.subspan(1)) print_result(result, unit);
}

void print_must_be_zero(std::string_view label, std::size_t count) {
  print_row(label, fmt::format("{:8}{:16}target 0: {}", count, "", verdict(count == 0)));
}

void print_skipped(std::string_view label, std::string_view reason) {
  print_row(label, fmt::format("skipped: {}", reason));
}

void print_quoted(std::string_view heading, std::string_view text) {
  fmt::print("\n  {}:\n", heading);
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string_view line : detail::split(text, '\n')) fmt::print("  | {}\n", line);
}

}  // namespace cukload::benchmarks
