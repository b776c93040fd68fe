#include "output/command_line.hpp"
#include "output/console.hpp"
#include "support/sort_stably.hpp"
#include "verbs/bench/units.hpp"
#include "verbs/startup/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace cukload::cli {
namespace {

constexpr std::size_t most_costs = 10;
constexpr std::size_t most_late = 30;

std::string ms_text(double ms) { return ms >= 1000 ? fmt::format("{:.2f} s", ms / 1e3) : duration_text(ms * 1e3); }

void print_largest(const StartupReport& report) {
  const std::vector<SummedCost> costs = report.largest_costs();
  if (costs.empty()) return;
  print_section("the largest costs");
  std::set<std::string> said;
  for (const SummedCost& cost : std::span(costs).first(std::min(costs.size(), most_costs))) {
    print_line(fmt::format("  {:>9}  {}{}", ms_text(cost.ms), cost_title(cost.phase, shortened(cost.note)),
                           cost.count > 1 ? fmt::format(" ({} times)", detail::grouped(cost.count)) : ""));
    if (const std::string advice = startup_advice(cost, report); said.insert(advice).second)
      print_line("             " + advice);
  }
}

void print_late(const StartupReport& report) {
  auto late = report.late_calls();
  print_section(late.empty() ? "nothing was late"
                             : fmt::format("late: {} in {}", ms_text(report.totals().late_ms),
                                           detail::counted(late.size(), "call")));
  if (late.empty()) return;
  detail::sort_stably(late, [](const auto& each) { return -each.second.ms; });
  TableRows rows;
  for (const auto& [pid, call] : std::span(late).first(std::min(late.size(), most_late)))
    rows.push_back({ms_text(call.ms), "at " + ms_text(call.start_ms), fmt::format("in {}", pid),
                    cost_title(call.phase, shortened(call.note))});
  print(table(rows));
  if (late.size() > most_late)
    print(fmt::format("  and {} shorter ones, which --save-result lists\n", late.size() - most_late));
  print("  Have the warm-up launch these kernels, with the shapes and types of real requests.\n");
}

void print_process(const job::ProcessAccount& process) {
  print_section(fmt::format("process {}: {}", process.pid, shortened(shell_line(process.command))));
  std::map<job::StartupPhase, double> sums;
  for (const job::StartupCost& cost : process.costs) sums[cost.phase] += cost.ms;
  TableRows rows;
  for (const auto& [phase, ms] : sums) {
    const auto calls = static_cast<std::size_t>(std::ranges::count(process.calls, phase, &job::StartupCost::phase));
    std::string remark = calls > 1 ? detail::counted(calls, "call") : "";
    if (phase == job::StartupPhase::driver_init && !process.module_loading.empty())
      remark = process.module_loading + " loading";
    rows.push_back({std::string(to_string(phase)), fmt::format("{:>9}", ms_text(ms)), remark});
  }
  rows.push_back({"wall time", fmt::format("{:>9}", ms_text(process.wall_ms)), ""});
  print(table(rows));

  std::vector<job::StartupKernel> kernels = process.kernels;
  if (kernels.empty()) return;
  detail::sort_stably(kernels, [](const job::StartupKernel& each) { return -each.load_ms - each.first_launch_ms; });
  rows = {
      {"load", "first launch", "later", fmt::format("the slowest of {}", detail::counted(kernels.size(), "kernel"))}};
  for (const job::StartupKernel& kernel : std::span(kernels).first(std::min<std::size_t>(kernels.size(), 5))) {
    rows.push_back({ms_text(kernel.load_ms), ms_text(kernel.first_launch_ms),
                    kernel.later_launch_ms ? ms_text(*kernel.later_launch_ms) : "-", shortened(kernel.name)});
  }
  print('\n' + table(rows));
}

void print_changes(StartupTotals before, StartupTotals now) {
  print_section("against the baseline");
  TableRows rows;
  const auto add = [&](const std::string& what, double old_ms, double new_ms) {
    rows.push_back({what, ms_text(old_ms), "->", ms_text(new_ms), fmt::format("{:+.1f} ms", new_ms - old_ms)});
  };
  add("the start", before.start_ms, now.start_ms);
  for (const auto& [phase, ms] : before.phases) now.phases.emplace(phase, 0);
  for (const auto& [phase, ms] : now.phases) add(phase, before.phases[phase], ms);
  add("late", before.late_ms, now.late_ms);
  print(table(rows));
}

}  // namespace

void print_startup(const StartupReport& report, const Options& options) {
  const std::optional<double> ready_ms = report.ready_ms();
  print_section(fmt::format("{} {} after {}{}", shortened(shell_line(options.program.command)),
                            ending_text(report.run.ending), ms_text(report.wall_ms()),
                            ready_ms ? ", and was ready after " + ms_text(*ready_ms) : ""));
  print_largest(report);
  if (ready_ms) print_late(report);
  for (const job::ProcessAccount& process : report.run.processes) {
    if (!process.calls.empty()) print_process(process);
  }
  if (report.baseline) print_changes(*report.baseline, report.totals());
  for (const std::string& sentence : blind_spots(report.run)) print_diagnostic("note", sentence);
}

}  // namespace cukload::cli
