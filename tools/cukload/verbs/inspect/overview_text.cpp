#include "verbs/inspect/overview_text.hpp"

#include "output/console.hpp"
#include "support/text.hpp"
#include "verbs/inspect/kernel_text.hpp"
#include "verbs/inspect/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace cukload::cli {
namespace {

using detail::byte_size;
using detail::counted;

constexpr std::size_t most_detailed_kernels = 8;
constexpr std::size_t most_listed_members = 16;
constexpr std::size_t most_listed_globals = 40;

TableRows member_rows(const InspectedFile& inspected) {
  TableRows rows{{"member", "kind", "target", "version", "compression", "stored", "size", ""}};
  for (const std::size_t index : inspected.chosen()) {
    const MemberInfo& member = inspected.binary().members()[index];
    rows.push_back({std::to_string(index), std::string(to_string(member.kind)), member.target, member.version,
                    std::string(to_string(member.compression)), byte_size(member.stored_bytes), byte_size(member.bytes),
                    shortened(member.origin)});
  }
  return rows;
}

TableRows member_summary(const InspectedFile& inspected) {
  struct Sum {
    std::size_t count = 0;
    std::size_t stored_bytes = 0;
    std::size_t bytes = 0;
  };
  TableRows rows{{"members", "kind", "target", "version", "compression", "stored", "size"}};
  for (const std::string& target : inspected.targets()) {
    std::map<std::tuple<MemberKind, std::string, Compression>, Sum> sums;
    for (const std::size_t index : inspected.chosen()) {
      const MemberInfo& member = inspected.binary().members()[index];
      if (member.target != target) continue;
      Sum& sum = sums[{member.kind, member.version, member.compression}];
      sum = {sum.count + 1, sum.stored_bytes + member.stored_bytes, sum.bytes + member.bytes};
    }
    for (const auto& [sort, sum] : sums) {
      const auto& [kind, version, compression] = sort;
      rows.push_back({detail::grouped(sum.count), std::string(to_string(kind)), target, version,
                      std::string(to_string(compression)), byte_size(sum.stored_bytes), byte_size(sum.bytes)});
    }
  }
  return rows;
}

void print_globals(const std::vector<GlobalInfo>& globals, bool all) {
  TableRows rows;
  for (const GlobalInfo& global : globals) {
    if (!all && rows.size() == most_listed_globals) break;
    rows.push_back({fmt::format("__{}__", to_string(global.space)), byte_size(global.size),
                    all ? global.name : shortened(global.name), global.type.name});
  }
  if (rows.empty()) return;
  print_section("globals");
  print(table(rows));
  if (globals.size() > rows.size()) {
    print(fmt::format("  and {} more, which --json lists\n", detail::grouped(globals.size() - rows.size())));
  }
}

}  // namespace

void Overview::Range::add(std::size_t value) noexcept {
  least = std::min(least, value);
  most = std::max(most, value);
}

std::string Overview::Range::text() const {
  if (least > most) return "-";
  return least == most ? std::to_string(most) : fmt::format("{}-{}", least, most);
}

Overview::Overview(const InspectedFile& inspected, const KernelAnalyzer& analyzer, const SourceFiles& sources)
    : inspected_(inspected), analyzer_(analyzer), sources_(sources), targets_(inspected.targets()) {
  const InspectOptions& inspect_options = inspected.options().inspect;
  wants_details_ = inspect_options.full || inspect_options.ptx || inspect_options.sass;
  print_line(inspected.description());
  const BinaryFormat format = inspected.binary().format();
  if (format == BinaryFormat::ptx || format == BinaryFormat::cubin) return;
  const bool lists_each = inspect_options.full || inspected.chosen().size() <= most_listed_members;
  print('\n' + table(lists_each ? member_rows(inspected) : member_summary(inspected)));
}

void Overview::add(const KernelFinding& finding) {
  has_kernels_ = true;
  if (wants_details_ && !analyzer_.is_small()) {
    print_kernel({&finding, 1}, inspected_.options().inspect, sources_, last_chart_);
    return;
  }
  const KernelInfo& kernel = finding.kernel;
  const auto [entry, is_new] =
      row_of_symbol_.try_emplace(fmt::format("{}@{}", kernel.symbol, finding.module.value_or(0)), rows_.size());
  if (is_new) {
    rows_.push_back({.name = shortened(analyzer_.is_small() ? kernel.signature() : kernel.name),
                     .module = finding.module,
                     .targets = std::vector<bool>(targets_.size())});
  }
  KernelRow& row = rows_[entry->second];
  const auto target = std::ranges::find(targets_, inspected_.binary().members()[finding.member].target);
  if (target != targets_.end()) row.targets[static_cast<std::size_t>(target - targets_.begin())] = true;
  if (kernel.registers) row.registers.add(static_cast<std::size_t>(*kernel.registers));
  row.shared.add(kernel.shared_bytes);
  row.local.add(kernel.local_bytes);
  if (const auto& occupancy = finding.occupancy) {
    row.occupancy.add(static_cast<std::size_t>(100 * occupancy->warps / std::max(1, occupancy->max_warps)));
  }
  if (analyzer_.is_small()) row.builds.push_back(finding);
}

std::string Overview::targets_text(const KernelRow& row) const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < targets_.size(); ++index) {
    if (row.targets[index]) names.push_back(targets_[index]);
  }
  if (names.size() <= 2) return detail::join(names, ", ");
  return names.size() == targets_.size() ? "all" : fmt::format("{} of {}", names.size(), targets_.size());
}

void Overview::print_rows() const {
  const bool has_occupancy = std::ranges::any_of(rows_, [](const KernelRow& row) { return row.occupancy.most > 0; });
  TableRows lines{{"registers", "shared", "local", "occupancy %", "targets", "module", "kernel"}};
  for (const KernelRow& row : rows_) {
    lines.push_back({row.registers.text(), row.shared.text(), row.local.text(), row.occupancy.text(), targets_text(row),
                     std::to_string(row.module.value_or(0)), row.name});
  }
  for (std::vector<std::string>& line : lines) {
    if (!rows_.front().module) line.erase(line.begin() + 5);
    if (targets_.size() == 1) line.erase(line.begin() + 4);
    if (!has_occupancy) line.erase(line.begin() + 3);
  }
  print_section(counted(rows_.size(), "kernel"));
  print(table(lines));
  for (const KernelRow& row : rows_) {
    std::set<AdviceKind> told;
    for (const KernelFinding& build : row.builds) {
      for (const Advice& advice : build.advice) {
        if (!told.insert(advice.kind).second) continue;
        print("\n");
        print_advice(advice, fmt::format(" on {} for {}", shortened(build.kernel.name), build.kernel.arch), sources_);
      }
    }
  }
  print("\nMemory is in bytes. For whole names, parameters and charts, choose kernels with -k PART, or give --full.\n");
}

void Overview::finish() {
  const Options& options = inspected_.options();
  const std::vector<std::string> templates = inspected_.templates();
  if (!has_kernels_ && templates.empty()) print("\nIt has no kernels.\n");
  if (analyzer_.is_small() && (wants_details_ || rows_.size() <= most_detailed_kernels)) {
    for (const KernelRow& row : rows_) print_kernel(row.builds, options.inspect, sources_, last_chart_);
  } else if (!rows_.empty()) {
    print_rows();
  }
  if (options.settings.launch.kernel) return;
  for (const std::string& name : templates) {
    print(fmt::format("\n{0} is a template: name an instance with -k '{0}<...>'\n", name));
  }
  print_globals(analyzer_.globals(), options.inspect.full);
}

}  // namespace cukload::cli
