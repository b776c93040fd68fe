#include "verbs/startup/report.hpp"

#include "support/sort_stably.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using job::StartupPhase;

/// A launcher's own time is that of waiting for its children, who have accounts of their own.
bool counts_towards_start(const job::StartupCost& cost, const job::ProcessAccount& process, const AttachedRun& run) {
  const bool is_waiting = !process.uses_cuda && run.processes.size() > 1 && cost.phase == StartupPhase::before_cuda;
  return !cost.is_late && cost.phase != StartupPhase::running && !is_waiting;
}

}  // namespace

double StartupReport::wall_ms() const { return static_cast<double>(run.times.end_ns - run.times.start_ns) / 1e6; }

std::optional<double> StartupReport::ready_ms() const {
  const auto& ready_ns = run.times.ready_ns;
  return ready_ns ? std::optional(static_cast<double>(*ready_ns - run.times.start_ns) / 1e6) : std::nullopt;
}

std::vector<SummedCost> StartupReport::largest_costs() const {
  std::map<std::pair<StartupPhase, std::string>, SummedCost> sums;
  for (const job::ProcessAccount& process : run.processes) {
    const auto sum_for = [&](const job::StartupCost& cost) -> SummedCost& {
      return sums.try_emplace({cost.phase, cost.note}, SummedCost{.phase = cost.phase, .note = cost.note})
          .first->second;
    };
    for (const job::StartupCost& cost : process.costs) {
      if (counts_towards_start(cost, process, run)) sum_for(cost).ms += cost.ms;
    }
    for (const job::StartupCost& call : process.calls) {
      if (!call.is_late) ++sum_for(call).count;
    }
  }
  std::vector<SummedCost> costs;
  costs.reserve(sums.size());
  for (auto& [key, sum] : sums) costs.push_back(std::move(sum));
  detail::sort_stably(costs, [](const SummedCost& cost) { return -cost.ms; });
  return costs;
}

std::vector<std::pair<std::int32_t, job::StartupCost>> StartupReport::late_calls() const {
  std::vector<std::pair<std::int32_t, job::StartupCost>> late;
  for (const job::ProcessAccount& process : run.processes) {
    for (const job::StartupCost& call : process.calls) {
      if (call.is_late) late.emplace_back(process.pid, call);
    }
  }
  return late;
}

StartupTotals StartupReport::totals() const {
  StartupTotals sums;
  for (const job::ProcessAccount& process : run.processes) {
    for (const job::StartupCost& cost : process.costs) {
      if (cost.is_late) sums.late_ms += cost.ms;
      if (!counts_towards_start(cost, process, run)) continue;
      sums.phases[std::string(to_string(cost.phase))] += cost.ms;
      sums.start_ms = std::max(sums.start_ms, cost.start_ms + cost.ms);
    }
  }
  sums.start_ms = ready_ms().value_or(sums.start_ms);
  return sums;
}

}  // namespace cukload::cli
