#include "verbs/bench/units.hpp"

#include <fmt/core.h>

#include <array>

namespace cukload::cli {
namespace {

std::string four_digits(double value) {
  if (value >= 100) return fmt::format("{:.1f}", value);
  return value >= 10 ? fmt::format("{:.2f}", value) : fmt::format("{:.3f}", value);
}

}  // namespace

std::string duration_text(double us) {
  if (us >= 1e6) return four_digits(us / 1e6) + " s";
  return us >= 1e3 ? four_digits(us / 1e3) + " ms" : four_digits(us) + " us";
}

std::string rate_text(double per_second, const char* unit) {
  constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; per_second >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) per_second /= 1000;
  return fmt::format("{:.3g} {}{}", per_second, prefixes.at(prefix), unit);
}

}  // namespace cukload::cli
