#include "verbs/profile/metrics.hpp"

#include "support/text.hpp"

#include <charconv>
#include <cmath>
#include <optional>
#include <vector>

namespace cukload::cli {
namespace {

/// A row's cells without their quotes. Doubled quotes are dropped too, since only names and numbers are read.
std::vector<std::string> cells(std::string_view line) {
  std::vector<std::string> row(1);
  bool is_quoted = false;
  for (const char c : detail::trim(line)) {
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == ',' && !is_quoted) {
      row.emplace_back();
    } else {
      row.back() += c;
    }
  }
  return row;
}

std::optional<double> number(std::string text) {
  std::erase(text, ',');
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace

std::vector<Metrics> read_metrics(std::string_view text) {
  std::vector<Metrics> launches;
  std::vector<std::string> names;
  for (const std::string_view line : detail::split(text, '\n')) {
    if (!line.starts_with('"')) continue;
    const std::vector<std::string> row = cells(line);
    if (row.front() == "ID") names = row;
    // The row of units has no ID.
    if (row.size() != names.size() || !number(row.front())) continue;
    Metrics& metrics = launches.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (const auto value = number(row[i])) metrics.emplace(names[i], *value);
    }
  }
  return launches;
}

}  // namespace cukload::cli
