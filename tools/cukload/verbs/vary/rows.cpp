#include "verbs/vary/rows.hpp"

#include "verbs/bench/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

using Cells = std::vector<std::string>;

struct TimedColumns {
  bool has_flops = false;
  Cells references{};
};

TimedColumns timed_columns(std::span<const VariedRound> rounds) {
  TimedColumns columns;
  for (const VariedRound& round : rounds) {
    columns.has_flops = columns.has_flops || round.summary.flops > 0;
    for (std::size_t i = columns.references.size(); i < round.summary.references.size(); ++i)
      columns.references.push_back(round.summary.references[i].label);
  }
  return columns;
}

void add_timed_cells(const RoundSummary& summary, const TimedColumns& columns, Cells& row) {
  const double us = summary.us;
  const auto rate = [&](double amount, const char* unit) {
    return amount > 0 ? rate_text(amount * 1e6 / us, unit) : "-";
  };
  if (us <= 0) return;
  row.push_back(duration_text(us));
  row.push_back(rate(summary.bytes, "B/s"));
  if (columns.has_flops) row.push_back(rate(summary.flops, "FLOP/s"));
  row.push_back(summary.roofline_us > 0 ? fmt::format("{:.1f}%", 100 * summary.roofline_us / us) : "-");
  for (const TimedReference& reference : summary.references)
    row.push_back(reference.us > 0 ? fmt::format("{} ({:.2f}x)", duration_text(reference.us), reference.ratio) : "-");
}

}  // namespace

std::vector<Cells> varied_rows(std::span<const Variant> variants, std::span<const VariedRound> rounds, bool is_timed) {
  const TimedColumns columns = timed_columns(rounds);
  Cells heading;
  for (const auto& [name, value] : variants.front().values) heading.push_back(name);
  heading.emplace_back("verdict");
  if (is_timed) {
    heading.insert(heading.end(), {"p50", "memory"});
    if (columns.has_flops) heading.emplace_back("arithmetic");
    heading.emplace_back("of the roofline");
    heading.insert(heading.end(), columns.references.begin(), columns.references.end());
  } else {
    heading.emplace_back("largest difference");
  }

  std::vector<Cells> rows{heading};
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    const RoundSummary& summary = rounds[i].summary;
    Cells& row = rows.emplace_back();
    for (const auto& [name, value] : variants[i].values) row.push_back(value);
    row.push_back(summary.verdict);
    if (is_timed) {
      add_timed_cells(summary, columns, row);
    } else if (summary.verdict == "passed" || summary.largest_difference > 0) {
      row.push_back(fmt::format("{:.3g}", summary.largest_difference));
    }
    row.resize(heading.size(), "-");
  }
  return rows;
}

}  // namespace cukload::cli
