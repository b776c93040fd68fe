#include "job/check/coverage_text.hpp"
#include "job/plan/launch_limits.hpp"
#include "job/values/summary.hpp"
#include "output/check_report.hpp"
#include "output/console.hpp"
#include "output/explain.hpp"
#include "output/run_report.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cukload::cli {
namespace {

std::string array_type(const job::Array& data) {
  return fmt::format("{}[{}]", to_string(data.type()), job::shape_text(data.shape()));
}

std::string threads_text(const LaunchConfig& shape, const KernelInfo& kernel) {
  if (!shape.block.given()) {
    return fmt::format("a thread for each of {} items; the block size is left to the GPU",
                       detail::to_string(shape.items));
  }
  const std::string threads = fmt::format("{} thread{}", detail::to_string(shape.block), shape.block == 1 ? "" : "s");
  if (!shape.grid.given()) return fmt::format("as many blocks of {} as the GPU runs at once", threads);
  const Dim3 blocks = detail::blocks_in(shape.grid, kernel);
  std::string text = fmt::format("{} block{} of {}", detail::to_string(blocks), blocks == 1 ? "" : "s", threads);
  if (!kernel.grid_counts_clusters) return text;
  return fmt::format("{}, as the grid of {} counts clusters of {}", text, detail::to_string(shape.grid),
                     detail::to_string(kernel.required_cluster));
}

std::string shape_sentence(const LaunchConfig& shape, const KernelInfo& kernel) {
  if (shape.grid.given() && shape.grid.x == 0) return "0 items, so there is nothing to launch";
  std::vector<std::string> parts{threads_text(shape, kernel)};
  if (shape.cluster.given()) parts.push_back("in clusters of " + detail::to_string(shape.cluster));
  if (shape.shared_bytes > 0) {
    parts.push_back(fmt::format("with {} of dynamic shared memory", detail::byte_size(shape.shared_bytes)));
  }
  if (shape.cooperative) parts.emplace_back("cooperative");
  if (shape.dependent) parts.emplace_back("dependent");
  if (shape.priority) parts.push_back(fmt::format("priority {}", *shape.priority));
  if (shape.carveout) parts.push_back(fmt::format("carve-out {}%", *shape.carveout));
  return detail::join(parts, ", ");
}

/// A line for each row of a matrix, or for each 16 numbers of a list.
void print_values(const job::Array& data) {
  const std::size_t row = data.shape().size() > 1 ? data.shape().back() : 16;
  std::string line;
  for (std::size_t i = 0; i < data.count(); ++i) {
    line.append(line.empty() ? "  " : " ").append(to_string(data.at(i)));
    if ((i + 1) % row == 0 || i + 1 == data.count()) print(std::exchange(line, {}) + '\n');
  }
}

void print_result(const job::ArrayResult& result) {
  const job::Summary summary = job::summarize(result.data);
  std::vector<std::string> facts;
  if (result.coverage) facts.push_back(job::coverage_text(*result.coverage));
  if (summary.min && summary.max && result.data.count() > 1) {
    facts.push_back(fmt::format("min {}, max {}", to_string(*summary.min), to_string(*summary.max)));
  }
  if (detail::is_floating(result.data.type())) facts.push_back(detail::counted(summary.nans, "NaN"));
  if (summary.infinities > 0) facts.push_back(detail::grouped(summary.infinities) + " infinite");
  print_section(fmt::format("{}: {}{}{}", result.name, array_type(result.data), facts.empty() ? "" : ", ",
                            detail::join(facts, ", ")));
  if (const auto gap = result.coverage ? job::gap_text(*result.coverage, result.data.shape()) : std::nullopt) {
    print("  " + *gap + '\n');
  }
  if (result.requested != nullptr && result.requested->print) {
    print_values(result.data);
    return;
  }
  std::string line = " ";
  for (const detail::Number number : summary.first) line += ' ' + to_string(number);
  print(line + (result.data.count() > summary.first.size() ? " ...\n" : "\n"));
}

void print_output(const std::string& output) {
  if (output.empty()) return;
  print_section("output");
  print(output + (output.ends_with('\n') ? "" : "\n"));
}

std::string start_of(const std::string& output) {
  constexpr int most_lines = 5;
  constexpr std::size_t most_bytes = 500;
  std::size_t end = 0;
  for (int line = 0; line < most_lines && end < output.size(); ++line) {
    end = std::min(output.find('\n', end), output.size() - 1) + 1;
  }
  end = std::min(end, most_bytes);
  if (end == output.size()) return output;
  return fmt::format("{}... and {} more", output.substr(0, end), detail::byte_size(output.size() - end));
}

void print_results(const job::JobOutcome& outcome) {
  print_output(outcome.output);
  bool any_changed = false;
  for (const job::ArrayResult& result : outcome.results.shown) {
    const bool is_output = outcome.launched && result.coverage && result.coverage->is_assumed_output;
    if (result.is_touched || is_output || result.requested != nullptr) print_result(result);
    any_changed = any_changed || result.is_touched;
  }
  if (outcome.launched && !outcome.results.shown.empty() && !any_changed) print("\nNo buffer changed.\n");
}

void print_findings(const RunReport& report) {
  for (const std::string& warning : report.warnings()) print_diagnostic("warning", warning);
  print_checks(report.outcome.checks);
  for (const job::LaunchOutcome& launch : report.outcome.launches) {
    if (!launch.warm_up) continue;
    print_section(report.job.launches.size() == 1 ? "warm-up" : "warm-up of " + launch.kernel.name);
    print(to_string(*launch.warm_up));
  }
}

void print_costs(const RunReport& report) {
  const Costs& costs = report.costs();
  print_section("costs");
  print(to_string(costs));
  const std::optional<job::LaterLaunches>& later = report.outcome.later;
  if (!later) return;
  const double first_ms = costs.ms(Phase::first_launch) + costs.ms(Phase::first_wait);
  const double later_ms = later->launch_ms + later->wait_ms;
  print(fmt::format(
      "\n  launch and wait: {:.3f} ms the first time, {:.3f} ms later (the median of {}); warm-up {:.3f} ms\n",
      first_ms, later_ms, later->count, first_ms - later_ms));
}

}  // namespace

TableRows launch_rows(const job::Launch& launch, const LaunchConfig& shape) {
  TableRows rows;
  std::vector<std::string> arguments;
  arguments.reserve(launch.plan.params.size());
  for (const job::Binding& param : launch.plan.params) arguments.push_back(param.name + '=' + param.text);
  if (!arguments.empty()) rows.push_back({"with", detail::join(arguments, " ")});
  for (const job::GlobalSetting& setting : launch.globals) {
    if (!setting.is_captured) rows.push_back({"set", setting.global->name + '=' + setting.value.text});
  }
  rows.push_back({"as", shape_sentence(shape, *launch.kernel) + (launch.warm_up ? ", after a warm-up" : "")});
  for (const std::string& assumption : launch.plan.assumptions) rows.push_back({"assumed", assumption});
  return rows;
}

LaunchConfig RunReport::shape() const {
  return loaded() != nullptr && loaded()->shape ? *loaded()->shape : job::planned_shape(launch());
}

std::vector<std::string> RunReport::warnings() const {
  if (!outcome.launched) return {};
  std::vector<std::string> all;
  if (job.launches.size() == 1 && !job.capture)
    all = job::shape_warnings(*launch().kernel, shape(), outcome.results, outcome.checks);
  const job::LaterLaunches later = outcome.later.value_or(job::LaterLaunches{});
  for (const auto& [name, launches, max_difference] : later.varied) {
    all.push_back(
        fmt::format("{} varies: {} of {} repeats differ from the first launch, by up to {:.3g}. Atomics on floats "
                    "do that, and so does a race",
                    name, detail::grouped(launches), detail::grouped(later.count), max_difference));
  }
  return all;
}

void print_plan(const RunReport& report) {
  const std::vector<job::Launch>& launches = report.job.launches;
  for (std::size_t step = 0; step < launches.size(); ++step) {
    const job::Launch& launch = launches[step];
    const std::optional<DeviceInfo>& gpu = launch.build->gpu;
    print_heading((launches.size() > 1 ? fmt::format("step {}: ", step + 1) : "") + launch.kernel->signature());
    TableRows rows;
    if (step == 0 || launch.build != launches[step - 1].build) rows.push_back({"from", describe_build(*launch.build)});
    if (gpu && step == 0) rows.push_back({"on", fmt::format("{} (device {})", gpu->name, gpu->ordinal)});
    for (auto& row : launch_rows(launch, report.at_step(step).shape())) rows.push_back(std::move(row));
    print(table(rows));
    for (const std::string& note : launch.plan.notes) print_diagnostic("note", note);
  }
}

void print_report(const RunReport& report) {
  print_plan(report);
  print_results(report.outcome);
  print_findings(report);
  print_costs(report);
}

void print_launch_briefly(const RunReport& report) {
  print_plan(report);
  print_output(start_of(report.outcome.output));
  for (const job::ArrayResult& result : report.outcome.results.shown) {
    if (result.requested != nullptr && result.requested->print) print_result(result);
  }
  print_findings(report);
}

}  // namespace cukload::cli
