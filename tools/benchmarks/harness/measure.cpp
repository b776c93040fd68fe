#include "benchmarks/harness/measure.hpp"

#include <algorithm>
#include <chrono>

namespace cukload::benchmarks {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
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

  std::vector<Result> results;
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::vector<double> ratios(samples[i].size());
    std::ranges::transform(samples[i], samples.front(), ratios.begin(), std::divides{});
    results.push_back({.label = contenders[i].label,
                       .seconds = median(samples[i]),
                       .ratio = median(ratios),
                       .target = contenders[i].target});
  }
  return results;
}

Result sample_apart(const Contender& contender, int runs, const Result& baseline) {
  std::vector<double> samples(static_cast<std::size_t>(runs));
  std::ranges::generate(samples, contender.sample);
  const double seconds = median(samples);
  return {
      .label = contender.label, .seconds = seconds, .ratio = seconds / baseline.seconds, .target = contender.target};
}

double seconds_for(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace cukload::benchmarks
