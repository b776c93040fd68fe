#include "benchmarks/harness/measure.hpp"

#include <algorithm>
#include <chrono>

namespace cukload::benchmarks {
namespace {

/// By nearest rank.
std::optional<double> percentile(std::span<const double> sorted, std::size_t percent) {
  const std::size_t rank = (sorted.size() * percent + 99) / 100;
  if (rank >= sorted.size()) return std::nullopt;
  return sorted[rank - 1];
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

Result summarize(std::string label, std::vector<double> samples) {
  std::ranges::sort(samples);
  return {.label = std::move(label),
          .seconds = median(samples),
          .samples = samples.size(),
          .p95 = percentile(samples, 95),
          .p99 = percentile(samples, 99)};
}

Result summarize(std::string label, std::vector<double> samples, const Result& baseline, std::optional<Target> target) {
  Result result = summarize(std::move(label), std::move(samples));
  result.ratio = result.seconds / baseline.seconds;
  if (result.p99 && baseline.p99) result.p99_ratio = *result.p99 / *baseline.p99;
  result.target = target;
  return result;
}

std::vector<Result> interleave(std::span<const Contender> contenders, int rounds) {
  for (const Contender& contender : contenders) contender.sample();

  const std::size_t count = contenders.size();
  std::vector<std::vector<double>> samples(count);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t i = (static_cast<std::size_t>(round) + turn) % count;
      samples[i].push_back(contenders[i].sample());
    }
  }

  const Result baseline = summarize({}, samples.front());
  std::vector<Result> results;
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> ratios(samples[i].size());
    std::ranges::transform(samples[i], samples.front(), ratios.begin(), std::divides{});
    results.push_back(summarize(contenders[i].label, samples[i], baseline, contenders[i].target));
    results.back().ratio = median(ratios);
  }
  return results;
}

Result sample_apart(const Contender& contender, int runs, const Result& baseline) {
  std::vector<double> samples(static_cast<std::size_t>(runs));
  std::ranges::generate(samples, contender.sample);
  return summarize(contender.label, std::move(samples), baseline, contender.target);
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace cukload::benchmarks
