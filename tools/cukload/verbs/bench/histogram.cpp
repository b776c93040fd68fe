#include "verbs/bench/histogram.hpp"

#include "output/console.hpp"
#include "support/text.hpp"
#include "verbs/bench/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace cukload::cli {

std::vector<Bin> histogram(std::span<const double> samples) {
  if (samples.empty()) return {};
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const double low = sorted.front();
  const double most = sorted[sorted.size() - 1 - (sorted.size() / 50)];
  const double high = sorted.back() - most > most - low ? most : sorted.back();
  const std::span<const double> body(sorted.begin(), std::ranges::upper_bound(sorted, high));

  // A timer's readings come in steps, and more bins than readings would show gaps that mean nothing.
  const std::size_t count = std::min<std::size_t>(6, std::set(body.begin(), body.end()).size());
  const double width = (high - low) / static_cast<double>(count);
  std::vector<Bin> bins;
  bins.reserve(count + 1);
  for (std::size_t i = 0; i < count; ++i) {
    bins.push_back({.low = low + (width * static_cast<double>(i)), .high = low + (width * static_cast<double>(i + 1))});
  }
  for (const double sample : body) {
    ++bins[width > 0 ? std::min(count - 1, static_cast<std::size_t>((sample - low) / width)) : 0].count;
  }
  if (body.size() < sorted.size()) {
    bins.push_back({.low = sorted[body.size()], .high = sorted.back(), .count = sorted.size() - body.size()});
  }
  return bins;
}

std::string histogram_text(std::span<const Bin> bins) {
  constexpr std::size_t longest_bar = 40;
  std::size_t fullest = 1;
  for (const Bin& bin : bins) fullest = std::max(fullest, bin.count);
  TableRows rows;
  for (const Bin& bin : bins) {
    const std::size_t bar = ((bin.count * longest_bar) + fullest - 1) / fullest;
    rows.push_back({fmt::format("{} to {}", duration_text(bin.low), duration_text(bin.high)),
                    fmt::format("|{} {}", std::string(bar, '#'), detail::grouped(bin.count))});
  }
  return table(rows, "    ");
}

}  // namespace cukload::cli
