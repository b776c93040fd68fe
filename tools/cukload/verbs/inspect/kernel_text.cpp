#include "verbs/inspect/kernel_text.hpp"

#include "output/console.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/text.hpp"
#include "verbs/inspect/listing_text.hpp"
#include "verbs/inspect/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace cukload::cli {
namespace {

using detail::byte_size;
using detail::counted;

std::string resources(const KernelFinding& finding) {
  const KernelInfo& kernel = finding.kernel;
  std::vector<std::string> facts{kernel.arch};
  const auto add_count = [&](int count, std::string_view before, std::string_view noun, std::string_view after = "") {
    if (count > 0) facts.push_back(fmt::format("{}{}{}", before, counted(static_cast<unsigned>(count), noun), after));
  };
  add_count(kernel.registers.value_or(0), "", "register");
  facts.push_back(byte_size(kernel.shared_bytes) + " shared");
  facts.push_back(byte_size(kernel.local_bytes) + " local");
  if (kernel.constant_bytes > 0) facts.push_back(byte_size(kernel.constant_bytes) + " constant");
  if (kernel.spills && *kernel.spills != Spills{}) {
    facts.push_back(fmt::format("spills store {} and load {}", byte_size(kernel.spills->store_bytes),
                                byte_size(kernel.spills->load_bytes)));
  }
  add_count(kernel.barriers, "", "barrier");
  add_count(kernel.max_threads, "at most ", "thread", " a block");
  add_count(kernel.min_blocks, "at least ", "block", " an SM");
  add_count(kernel.max_cluster_blocks, "at most ", "block", " a cluster");
  if (kernel.required_block.given()) facts.push_back("blocks of " + detail::to_string(kernel.required_block));
  if (kernel.required_cluster.given()) facts.push_back("clusters of " + detail::to_string(kernel.required_cluster));
  if (kernel.needs_cluster) facts.emplace_back("needs a cluster");
  if (kernel.grid_counts_clusters) facts.emplace_back("its grid counts clusters");
  if (finding.relocatable) facts.emplace_back("before linking");
  return detail::join(facts, ", ");
}

void print_params(const KernelFinding& finding) {
  const std::vector<Parameter>& params = finding.kernel.params;
  if (params.empty()) return;
  TableRows rows{{"offset", "size", "name", "type"}};
  for (std::size_t index = 0; index < params.size(); ++index) {
    const Parameter& param = params[index];
    const std::string name = param.name.empty() ? fmt::format("arg{}", index) : param.name;
    rows.push_back({std::to_string(param.offset), std::to_string(param.size), name, param.type.name});
    if (!finding.fields.contains(index)) continue;
    for (const job::Field& field : finding.fields.at(index)) {
      const detail::Layout& layout = *field.layout;
      rows.push_back({fmt::format("  +{}", field.offset),
                      layout.bits != 0 ? counted(layout.bits, "bit") : std::to_string(layout.size),
                      name + (param.type.kind == TypeKind::pointer ? "[]" : "") + field.path, layout.type.name});
    }
  }
  print(table(rows));
}

std::string occupancy_text(const Occupancy& occupancy, const KernelFinding& finding) {
  const bool is_chosen = finding.launch.threads == 0 && finding.by_block.size() > 1;
  std::string block = fmt::format("blocks of {}", occupancy.threads);
  if (finding.launch.shared_bytes > 0)
    block += fmt::format(" and {} dynamic shared", byte_size(finding.launch.shared_bytes));
  std::vector<std::string> limits;
  limits.reserve(occupancy.limits.size());
  for (const OccupancyLimit limit : occupancy.limits) {
    limits.push_back(limit == OccupancyLimit::warps || limit == OccupancyLimit::blocks
                         ? fmt::format("the most {} an SM holds", to_string(limit))
                         : as_words(to_string(limit)));
  }
  const bool is_limited = occupancy.warps < occupancy.max_warps && !limits.empty();
  const std::string cause = is_limited ? ", limited by " + detail::join(limits, " and ") : "";
  if (occupancy.blocks == 0) return fmt::format("none: {} can't run{}", block, cause);
  return fmt::format("{}{} with {}{}", is_chosen ? "at best " : "", warps_text(occupancy), block, cause);
}

std::string step_text(const OccupancyStep& step) {
  std::vector<std::string> needs;
  if (step.registers) needs.push_back(fmt::format("{} registers", *step.registers));
  if (step.total_shared_bytes) needs.push_back(detail::grouped(*step.total_shared_bytes) + " bytes of shared memory");
  return fmt::format("{} warps with at most {}", step.warps, detail::join(needs, " and "));
}

/// Warps against block size, in two columns for each warp of a block.
std::string chart_of(const std::vector<Occupancy>& blocks) {
  constexpr int rows = 4;
  constexpr std::array eighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const int most = std::max(1, blocks.front().max_warps);
  std::string chart;
  for (int row = rows; row > 0; --row) {
    std::string line = fmt::format("    {:>2} │", most * row / rows);
    for (const Occupancy& block : blocks) {
      const int height = (block.warps * rows * 8 + most - 1) / most - (row - 1) * 8;
      line.append(eighths.at(static_cast<std::size_t>(std::clamp(height, 0, 8)))).push_back(' ');
    }
    chart += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  std::string axis;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if ((index > 0 && blocks[index].threads % 128 != 0) || axis.size() > 2 * index) continue;
    axis.resize(2 * index, ' ');
    axis += fmt::format("{} ", blocks[index].threads);
  }
  return chart + fmt::format("  warps {}threads a block\n", axis);
}

void print_build(const KernelFinding& finding, bool with_chart, const SourceFiles& sources, std::string& last_chart) {
  print(fmt::format("  {}\n", resources(finding)));
  if (const auto& occupancy = finding.occupancy) {
    const std::string_view indent = with_chart ? "  " : "    ";
    print(fmt::format("{}occupancy  {}\n", indent, occupancy_text(*occupancy, finding)));
    if (occupancy->next) print(fmt::format("{}next step  {}\n", indent, step_text(*occupancy->next)));
    if (with_chart && finding.by_block.size() > 1) {
      const std::string previous = std::exchange(last_chart, chart_of(finding.by_block));
      print(previous == last_chart ? "             for other blocks, as in the chart above\n" : last_chart);
    }
  }
  for (const Advice& advice : finding.advice) print_advice(advice, "", sources);
}

}  // namespace

void print_advice(const Advice& advice, std::string_view label, const SourceFiles& sources) {
  constexpr std::size_t most_lines = 4;
  print_heading(fmt::format("  advice{} [{}]: {}", label, to_string(advice.kind), advice.message));
  print(fmt::format("    {}\n", advice.evidence));
  TableRows rows;
  for (const SourceLine& place : std::span(advice.lines).first(std::min(advice.lines.size(), most_lines))) {
    rows.push_back({place_text(place), shortened(sources.line(place))});
  }
  print(table(rows, "    "));
  if (advice.lines.size() > most_lines) print(fmt::format("    and {} more\n", advice.lines.size() - most_lines));
}

void print_kernel(std::span<const KernelFinding> builds, const InspectOptions& inspect_options,
                  const SourceFiles& sources, std::string& last_chart) {
  const KernelInfo& kernel = builds.front().kernel;
  print_section(kernel.signature());
  const std::optional<std::size_t> module = builds.front().module;
  print(fmt::format("  symbol {}{}\n", kernel.symbol, module ? fmt::format(", in module {}", *module) : ""));
  print_params(builds.front());
  const auto charted =
      std::ranges::count_if(builds, [](const KernelFinding& one) { return one.occupancy.has_value(); });
  for (const KernelFinding& finding : builds) {
    const auto place = [](const Parameter& param) { return std::pair(param.offset, param.size); };
    print_build(finding, charted == 1 || inspect_options.full, sources, last_chart);
    if (!std::ranges::equal(finding.kernel.params, kernel.params, {}, place, place)) print_params(finding);
  }
  for (const KernelFinding& finding : builds) {
    if (inspect_options.ptx && !finding.ptx.empty()) print_ptx(finding, sources);
    if (inspect_options.sass && !finding.sass.instructions.empty()) print_sass(finding, sources);
    if ((inspect_options.sass || inspect_options.full) && !finding.mix.empty()) print_mix(finding);
  }
}

}  // namespace cukload::cli
