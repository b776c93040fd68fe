#include "verbs/bench/baseline.hpp"

#include <cukload/timing.hpp>

#include "output/console.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/bench/units.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

/// Two runs of one kernel differ by about this much, however many samples each has.
constexpr double noise_between_runs = 0.02;
constexpr std::size_t enough_samples = 6;

void add_differences(const ResultFacts& before, const ResultFacts& now, std::vector<std::string>& into) {
  const auto value = [](const ResultFacts& facts, const std::string& name) {
    const auto found = facts.find(name);
    return found == facts.end() || found->second.empty() ? "none" : found->second;
  };
  ResultFacts all = before;
  all.insert(now.begin(), now.end());
  for (const auto& [name, unused] : all) {
    if (value(before, name) == value(now, name)) continue;
    into.push_back(fmt::format("{}: {} then, {} now", name, value(before, name), value(now, name)));
  }
}

/// A slow kernel gets few samples, and must still be able to fail.
detail::Ratio ratio_of_extremes(const Distribution& before, const Distribution& now) {
  return {.value = now.p50 / before.p50,
          .low = now.min / before.max,
          .high = now.max / (before.min > 0 ? before.min : before.p50)};
}

detail::Verdict verdict_of(const detail::Ratio& ratio, double threshold) {
  if (ratio.low > 1 + threshold) return detail::Verdict::slower;
  return ratio.high < 1 - threshold ? detail::Verdict::faster : detail::Verdict::same;
}

const char* verdict_name(detail::Verdict verdict) {
  if (verdict == detail::Verdict::same) return "same";
  return verdict == detail::Verdict::slower ? "slower" : "faster";
}

double percent(double ratio) { return (ratio - 1) * 100; }

}  // namespace

BaselineComparison compare_with_baseline(const SavedResult& before, const SavedResult& now,
                                         const BenchOptions& options) {
  const Distribution then = distribution(before.samples_us);
  const Distribution today = distribution(now.samples_us);
  BaselineComparison comparison{.file = options.baseline.value_or("").string(),
                                .before_us = then.p50,
                                .now_us = today.p50,
                                .has_few_samples = std::min(then.count, today.count) < enough_samples,
                                .same_source = before.source_sha256 == now.source_sha256};
  const detail::Ratio ratio = comparison.has_few_samples
                                  ? ratio_of_extremes(then, today)
                                  : detail::compare_runs(before.samples_us, now.samples_us).ratio;
  const double allowed = options.fail_if_slower.value_or(100) / 100;
  comparison.change = {.ratio = ratio, .verdict = verdict_of(ratio, std::min(noise_between_runs, allowed))};
  comparison.fails = options.fail_if_slower && verdict_of(ratio, allowed) == detail::Verdict::slower;
  add_differences(before.environment, now.environment, comparison.differences);
  add_differences(before.options, now.options, comparison.differences);
  return comparison;
}

void print_baseline(const BaselineComparison& comparison) {
  const auto& [ratio, verdict] = comparison.change;
  const std::string summary = verdict == detail::Verdict::same ? "no change beyond noise"
                                                               : fmt::format("{}, beyond noise", verdict_name(verdict));
  print_section(fmt::format("baseline {}: {}", comparison.file, summary));
  print(fmt::format("  p50 {} then, {} now: {:+.1f}% ({}: {:+.1f}% to {:+.1f}%); {}\n",
                    duration_text(comparison.before_us), duration_text(comparison.now_us), percent(ratio.value),
                    comparison.has_few_samples ? "few samples, at the extremes" : "95% interval", percent(ratio.low),
                    percent(ratio.high), comparison.same_source ? "the same source" : "the source has changed"));
}

Json baseline_json(const BaselineComparison& comparison) {
  const auto& [ratio, verdict] = comparison.change;
  Json json;
  json.set("file", comparison.file).set("p50_us", comparison.before_us).set("verdict", verdict_name(verdict));
  json.set("ratio", ratio.value).set("ratio_low", ratio.low).set("ratio_high", ratio.high);
  return json.set("same_source", comparison.same_source).set("differences", comparison.differences);
}

void require_no_regression(const BaselineComparison& comparison, const BenchOptions& options) {
  for (const std::string& difference : comparison.differences) {
    print_diagnostic("warning", "the baseline differs in " + detail::one_line(difference));
  }
  if (!comparison.fails) return;
  detail::fail(ErrorCode::check_failed, "the kernel is {:.1f}% slower than in {}, and --fail-if-slower allows {}%",
               percent(comparison.change.ratio.value), comparison.file, options.fail_if_slower.value_or(0));
}

}  // namespace cukload::cli
