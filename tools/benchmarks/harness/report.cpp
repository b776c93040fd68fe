#include "benchmarks/harness/report.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

namespace cukload::benchmarks {
namespace {

void print_row(std::string_view label, std::string_view rest) { fmt::print("  {:<54}{}\n", label, rest); }

std::string_view verdict(bool met) { return met ? "met" : "MISSED"; }

std::string figure(std::optional<double> seconds, Unit unit) {
  if (!seconds) return fmt::format("{:>8}", "-");
  const double value = unit.is_rate ? unit.in_a_second / *seconds : *seconds * unit.in_a_second;
  return fmt::format("{:8.{}f}", value, value < 10 ? 2 : 1);
}

std::string comparison(const Result& result, Unit unit) {
  const auto& target = result.target;
  const bool on_p99 = target && target->on == Percentile::p99;
  if (on_p99 && !result.p99_ratio) return "too few samples to judge p99: MISSED";
  const double ratio = on_p99 ? result.p99_ratio.value_or(0) : result.ratio;
  // A rate, or a large gain, is easier to read the other way up.
  const bool inverted = unit.is_rate || (target ? target->ratio : ratio) < 0.5;
  std::string remark = fmt::format("{:.3f} x", inverted ? 1 / ratio : ratio);
  if (inverted && !unit.is_rate) remark = fmt::format("{:.1f} x faster", 1 / ratio);
  if (on_p99) remark += " at p99";
  if (!target) return remark;
  return fmt::format("{}   target {:.4g} x: {}", remark, inverted ? 1 / target->ratio : target->ratio,
                     verdict(ratio <= target->ratio));
}

}  // namespace

void print_time(std::string_view label, double seconds, Unit unit, std::string_view remark) {
  print_row(label, fmt::format("{} {}   {}", figure(seconds, unit), unit.name, remark));
}

void print_result(const Result& result, Unit unit) {
  print_time(result.label, result.seconds, unit, comparison(result, unit));
}

void print_percentiles(std::span<const Result> results, Unit unit) {
  print_row("", fmt::format("{:>8} {:>8} {:>8}   of {} samples", "p50", "p95", "p99", results.front().samples));
  for (const Result& result : results) {
    print_row(result.label, fmt::format("{} {} {} {}   {}", figure(result.seconds, unit), figure(result.p95, unit),
                                        figure(result.p99, unit), unit.name,
                                        &result == results.data() ? "baseline" : comparison(result, unit)));
  }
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
