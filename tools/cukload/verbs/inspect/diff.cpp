#include "verbs/inspect/diff.hpp"

#include "options/spelling.hpp"
#include "output/console.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "verbs/inspect/wording.hpp"
#include "verbs/shared/named_files.hpp"

#include <algorithm>
#include <map>

namespace cukload::cli {
namespace {

struct MetricChange {
  std::string what{};
  std::size_t before = 0;
  std::size_t after = 0;
};

/// A kernel on either side, or on both.
struct KernelPair {
  const KernelMetrics* before = nullptr;
  const KernelMetrics* after = nullptr;
};

bool names_options(std::string_view other) { return other.size() > 1 && other.starts_with('-'); }

/// The command line with further words, whose targets and macros take the place of its own.
Options other_options(const Options& options, const std::string& other) {
  if (options.files.front() == "-" && other.starts_with('-')) {
    detail::fail(ErrorCode::bad_option, "--diff can't read standard input twice; save it to a file");
  }
  Options result = options;
  if (!names_options(other)) {
    result.files = {other};
    return result;
  }
  std::vector<std::string> words{options.words[0], options.words[1], "FILE"};
  std::ranges::move(split_words(other), std::back_inserter(words));
  const Options further = parse_command_line(words);
  if (further.verb != Verb::inspect) detail::fail(ErrorCode::bad_option, "--diff can't take '{}'", other);
  result.settings.build = job::with_changes(options.settings.build, further.settings.build);
  protect_inputs(further.settings);
  for (const std::filesystem::path& file : further.options_files) protect_input(file);
  result.no_cache = options.no_cache || further.no_cache;
  std::ranges::copy(further.system_include_dirs, std::back_inserter(result.system_include_dirs));
  const job::LaunchSpec& launch = further.settings.launch;
  if (launch.kernel) result.settings.launch.kernel = launch.kernel;
  if (launch.block) result.settings.launch.block = launch.block;
  if (launch.shared) result.settings.launch.shared = launch.shared;
  if (further.device) result.device = further.device;
  return result;
}

/// Pairs up the kernels of one name, which each come as half a pair.
void pair_up(std::vector<KernelPair>& halves) {
  const auto join_where = [&](const auto& belong_together) {
    for (KernelPair& left : halves) {
      if (left.before == nullptr || left.after != nullptr) continue;
      const auto right = std::ranges::find_if(halves, [&](const KernelPair& pair) {
        return pair.before == nullptr && pair.after != nullptr && belong_together(*left.before, *pair.after);
      });
      if (right != halves.end()) std::swap(left.after, right->after);
    }
    std::erase_if(halves, [](const KernelPair& pair) { return pair.before == nullptr && pair.after == nullptr; });
  };
  join_where([](const KernelMetrics& a, const KernelMetrics& b) { return a.symbol == b.symbol && a.arch == b.arch; });
  const auto count = [&](const KernelMetrics* KernelPair::* side, const std::string& arch) {
    return std::ranges::count_if(
        halves, [&](const KernelPair& pair) { return pair.*side != nullptr && (pair.*side)->arch == arch; });
  };
  // A kernel without overloads is still itself when its parameters change.
  join_where([&](const KernelMetrics& a, const KernelMetrics& b) {
    return a.arch == b.arch && count(&KernelPair::before, a.arch) == 1 && count(&KernelPair::after, a.arch) == 1;
  });
  join_where([](const KernelMetrics& a, const KernelMetrics& b) {
    return a.symbol == b.symbol && a.arch.starts_with("sm") == b.arch.starts_with("sm");
  });
  join_where(
      [&](const KernelMetrics& a, const KernelMetrics& b) { return a.symbol == b.symbol || halves.size() == 2; });
}

std::vector<MetricChange> changes_of(const KernelMetrics& before, const KernelMetrics& after) {
  std::vector<MetricChange> changes;
  for (const auto& [what, value] : before.figures) {
    const auto other = std::ranges::find(after.figures, what, [](const auto& figure) { return figure.first; });
    if (other != after.figures.end()) changes.push_back({std::string(what), value, other->second});
  }
  if (!before.mix.empty() && !after.mix.empty()) {
    for (const MixEntry& entry : before.mix) changes.push_back({mix_label(entry), entry.count, 0});
    for (const MixEntry& entry : after.mix) {
      const auto known = std::ranges::find(changes, mix_label(entry), &MetricChange::what);
      (known != changes.end() ? *known : changes.emplace_back(MetricChange{mix_label(entry)})).after = entry.count;
    }
  }
  std::erase_if(changes, [](const MetricChange& change) { return change.before == change.after; });
  return changes;
}

struct KernelComparison {
  explicit KernelComparison(const KernelPair& pair)
      : kernel(pair.before != nullptr ? pair.before : pair.after),
        status(pair.before != nullptr ? "removed" : "added") {
    if (pair.before == nullptr || pair.after == nullptr) return;
    other = pair.after;
    changes = changes_of(*pair.before, *pair.after);
    status = changes.empty() ? "same" : "changed";
  }

  const KernelMetrics* kernel;
  const KernelMetrics* other = nullptr;
  std::string_view status;
  std::vector<MetricChange> changes{};
};

Json comparison_json(const KernelComparison& one) {
  Json changes = Json::array();
  for (const MetricChange& change : one.changes) {
    changes.push(Json().set("what", change.what).set("before", change.before).set("after", change.after));
  }
  Json json;
  json.set("name", one.kernel->name).set("symbol", one.kernel->symbol).set("arch", one.kernel->arch);
  if (one.other != nullptr) json.set("other_arch", one.other->arch);
  json.set("status", one.status).set("changes", std::move(changes));
  return json;
}

void print_comparison(const KernelComparison& one) {
  std::string arch = one.kernel->arch;
  if (one.other != nullptr && one.other->arch != arch) arch += " -> " + one.other->arch;
  print_section(fmt::format("{} ({}): {}", shortened(one.kernel->name), arch, one.status));
  TableRows rows;
  for (const MetricChange& change : one.changes) {
    const auto gain = static_cast<std::int64_t>(change.after) - static_cast<std::int64_t>(change.before);
    rows.push_back(
        {as_words(change.what), fmt::format("{:>5} -> {}", change.before, change.after), fmt::format("{:+}", gain)});
  }
  print(table(rows));
}

}  // namespace

KernelMetrics::KernelMetrics(const KernelFinding& finding)
    : name(finding.kernel.name), symbol(finding.kernel.symbol), arch(finding.kernel.arch), mix(finding.mix) {
  const KernelInfo& kernel = finding.kernel;
  const auto add = [this](std::string_view what, auto value) {
    figures.emplace_back(what, static_cast<std::size_t>(value));
  };
  if (kernel.registers) add("registers", *kernel.registers);
  add("shared_bytes", kernel.shared_bytes);
  add("local_bytes", kernel.local_bytes);
  if (kernel.registers) add("constant_bytes", kernel.constant_bytes);
  add("param_bytes", kernel.params.empty() ? 0 : kernel.params.back().offset + kernel.params.back().size);
  if (kernel.spills) {
    add("spill_store_bytes", kernel.spills->store_bytes);
    add("spill_load_bytes", kernel.spills->load_bytes);
  }
  add("max_threads", kernel.max_threads);
  if (finding.occupancy) add("occupancy_warps", finding.occupancy->warps);
  std::size_t instructions = 0;
  for (const MixEntry& entry : mix) instructions += entry.count;
  if (!mix.empty()) add("instructions", instructions);
}

void compare(InspectedFile& inspected, const std::vector<KernelMetrics>& before, Json& document) {
  const std::string typed = inspected.options().inspect.diff.value_or("");
  const Options options = other_options(inspected.options(), typed);
  InspectedFile other(options.files.front(), options);
  KernelAnalyzer analyzer(other);
  std::vector<KernelMetrics> after;
  analyzer.run([&](const KernelFinding& finding) { after.emplace_back(finding); });
  for (const std::string& what : other.left_out()) inspected.leave_out(what);

  std::map<std::string_view, std::vector<KernelPair>> by_name;
  for (const KernelMetrics& kernel : before) by_name[kernel.name].push_back({.before = &kernel});
  for (const KernelMetrics& kernel : after) by_name[kernel.name].push_back({.after = &kernel});
  if (options.json) {
    document.set("other", typed).begin_array("diff");
  } else {
    print_line("before  " + inspected.description());
    print_line("after   " + other.description() + (names_options(typed) ? ", with " + typed : ""));
  }
  std::map<std::string_view, std::size_t> counts;
  for (auto& [name, pairs] : by_name) {
    pair_up(pairs);
    for (const KernelPair& pair : pairs) {
      const KernelComparison one(pair);
      ++counts[one.status];
      if (options.json) document.print_item(comparison_json(one), !analyzer.is_small());
      if (!options.json && one.status != "same") print_comparison(one);
    }
  }
  if (options.json) return;
  print(fmt::format("\nKernels: {} changed, {} added, {} removed, {} with the same figures\n", counts["changed"],
                    counts["added"], counts["removed"], counts["same"]));
}

}  // namespace cukload::cli
