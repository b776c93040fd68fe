#include "support/costs.hpp"

#include "support/access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace cukload {
namespace {

constexpr int chart_columns = 40;

/// Draws one phase's bar. A phase shorter than a column is drawn as `|`, so that it doesn't look a column long.
std::string bar(double start, double length) {
  const int first = std::clamp(static_cast<int>(start), 0, chart_columns - 1);
  const int width = std::min(static_cast<int>(std::lround(length)), chart_columns - first);
  std::string text(static_cast<std::size_t>(first), ' ');
  return width > 0 ? text.append(static_cast<std::size_t>(width), '#') : text + '|';
}

}  // namespace

std::string_view to_string(Phase phase) noexcept {
  switch (phase) {
    case Phase::driver_init: return "driver_init";
    case Phase::context: return "context";
    case Phase::read: return "read";
    case Phase::cache: return "cache";
    case Phase::compile: return "compile";
    case Phase::link: return "link";
    case Phase::module_load: return "module_load";
    case Phase::resolve: return "resolve";
    case Phase::warm_up: return "warm_up";
    case Phase::allocate: return "allocate";
    case Phase::upload: return "upload";
    case Phase::first_launch: return "first_launch";
    case Phase::first_wait: return "first_wait";
    case Phase::download: return "download";
    case Phase::instantiate: return "instantiate";
    case Phase::graph_upload: return "graph_upload";
    case Phase::freeze: return "freeze";
  }
  return "unknown";
}

void detail::add_cost(Costs& costs, const Cost& cost) {
  std::vector<Cost>& phases = Access::phases(costs);
  phases.insert(std::ranges::upper_bound(phases, cost.start_ms, {}, &Cost::start_ms), cost);
}

void detail::add_costs(Costs& costs, const Costs& others) {
  const std::vector<Cost> added = Access::phases(others);  // A copy, since `others` may be `costs`.
  for (const Cost& cost : added) add_cost(costs, cost);
}

bool Costs::has(Phase phase) const noexcept { return std::ranges::find(phases_, phase, &Cost::phase) != phases_.end(); }

double Costs::ms(Phase phase) const noexcept {
  double total = 0;
  for (const Cost& cost : phases_) {
    if (cost.phase == phase) total += cost.ms;
  }
  return total;
}

double Costs::elapsed_ms() const noexcept {
  double elapsed = 0;
  for (const Cost& cost : phases_) {
    elapsed = std::max(elapsed, cost.start_ms + cost.ms - phases_.front().start_ms);
  }
  return elapsed;
}

std::string to_string(const Costs& costs) {
  const double elapsed = costs.elapsed_ms();
  const double columns_per_ms = elapsed > 0 ? chart_columns / elapsed : 0;
  std::string text;
  for (const Cost& cost : costs.phases()) {
    const double start = cost.start_ms - costs.phases().front().start_ms;
    text += fmt::format("  {:<13}{:>9.3f} ms  {}{}\n", to_string(cost.phase), cost.ms,
                        bar(start * columns_per_ms, cost.ms * columns_per_ms),
                        cost.note.empty() ? "" : fmt::format(" ({})", cost.note));
  }
  return text + fmt::format("  {:<13}{:>9.3f} ms\n", "elapsed", elapsed);
}

std::ostream& operator<<(std::ostream& out, const Costs& costs) { return out << to_string(costs); }

}  // namespace cukload
