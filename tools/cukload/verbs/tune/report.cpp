#include "verbs/tune/report.hpp"

#include "output/command_line.hpp"
#include "support/text.hpp"
#include "verbs/tune/storage_key.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace cukload::cli {
namespace {

constexpr std::size_t most_rows = 100;

std::string time_text(double us) {
  return us < 1e4 ? fmt::format("{:.2f} us", us) : fmt::format("{:.2f} ms", us / 1e3);
}

std::string status_text(VariantStatus status) {
  std::string text(to_string(status));
  std::ranges::replace(text, '_', ' ');
  return text;
}

/// Of a compiler's log, the first error.
std::string short_reason(const std::string& reason) {
  for (const std::string_view line : detail::split(reason, '\n')) {
    if (detail::contains(line, "error:") || detail::contains(line, "error   :")) return std::string(line);
  }
  return std::string(detail::first_line(reason));
}

std::string check_name(const Options& options) {
  CommandWords names;
  for (const auto& [name, value] : options.settings.checks.expects)
    names.push_back(fmt::format("--expect {}={}", name, value));
  for (const ReferenceWords& reference : options.against) names.push_back("--against " + reference.text);
  if (options.with_file) names.emplace_back("the capture");
  return names.empty() ? "the first variant that runs" : detail::join(names, ", ");
}

std::string count_text(const detail::SweepPlan& plan) {
  std::string text = detail::counted(plan.all.size(), "variant");
  if (plan.chosen.size() < plan.all.size()) text += fmt::format(", {} sampled", plan.chosen.size());
  const TuningShard& shard = plan.shard;
  if (shard.count > 1) text += fmt::format(", {} in shard {}/{}", plan.own.size(), shard.index, shard.count);
  return text;
}

void print_rows(std::string_view heading, TableRows rows) {
  const std::size_t more = rows.size() - std::min(rows.size(), most_rows);
  rows.resize(rows.size() - more);
  print_section(heading);
  print(table(rows));
  if (more > 0) print(fmt::format("  and {} more, which --json lists\n", detail::grouped(more)));
}

void print_results(const std::vector<VariantResult>& results) {
  TableRows good{{"rank", "variant", "p50", "ratio", "samples", ""}};
  TableRows bad;
  for (const VariantResult& result : results) {
    if (result.status == VariantStatus::ok) {
      const double best = results.front().us.p50;
      good.push_back({std::to_string(good.size()), result.variant.label(), time_text(result.us.p50),
                      best > 0 ? fmt::format("{:.2f} x", result.us.p50 / best) : "", std::to_string(result.us.count),
                      result.retimed ? "timed again" : ""});
    } else {
      bad.push_back({result.variant.label(), status_text(result.status), short_reason(result.reason)});
    }
  }
  if (good.size() > 1) print_rows("ranking", std::move(good));
  if (!bad.empty()) print_rows("rejected", std::move(bad));
}

void print_winner(const VariantResult& winner, const std::vector<VariantResult>& results) {
  print_section(fmt::format("winner: {}, {}", winner.variant.label(), time_text(winner.us.p50)));
  if (results.size() > 1 && results[1].retimed && results[1].us.p50_low <= winner.us.p50_high) {
    print_line(fmt::format("  {} is as fast, within the noise.", results[1].variant.label()));
  }
  print("  To use it, give --tuned to run, bench or profile, with the same kernel and arguments.\n");
}

Json values_json(const Variant& variant) {
  Json values;
  for (const auto& [name, value] : variant.values) values.set(name, value);
  return values;
}

Json result_json(const VariantResult& result) {
  Json json;
  json.set("name", result.variant.label()).set("values", values_json(result.variant));
  json.set("status", to_string(result.status));
  if (result.status != VariantStatus::ok) return json.set("reason", result.reason);
  Json us;
  us.set("p50", result.us.p50).set("p95", result.us.p95).set("p99", result.us.p99);
  us.set("min", result.us.min).set("max", result.us.max).set("samples", result.us.count);
  return json.set("kernel_us", std::move(us)).set("retimed", result.retimed);
}

void add_counts(const detail::SweepPlan& plan, Json& document) {
  Json shard;
  shard.set("index", plan.shard.index).set("count", plan.shard.count);
  document.set("space", plan.all.size()).set("sampled", plan.chosen.size()).set("shard", std::move(shard));
}

}  // namespace

void SweepProgress::advance(const VariantResult& result) {
  constexpr std::size_t width = 24;
  const std::size_t filled = ++done_ * width / variants_;
  const std::string bar = ::isatty(STDERR_FILENO) != 0
                              ? fmt::format("[{}{}] ", std::string(filled, '#'), std::string(width - filled, '.'))
                              : "";
  progress_.advance(
      fmt::format("{}{}: {}", bar, result.variant.label(),
                  result.status == VariantStatus::ok ? time_text(result.us.p50) : status_text(result.status)));
}

void print_sweep_plan(const detail::SweepPlan& plan) {
  print_heading(count_text(plan));
  for (const std::size_t variant : plan.own) print_line("  " + plan.all[variant].label());
  print("\nA dry run: nothing was compiled or launched.\n");
}

void add_sweep_plan(const detail::SweepPlan& plan, Json& document) {
  add_counts(plan, document);
  Json variants = Json::array();
  for (const std::size_t variant : plan.own) {
    variants.push(Json().set("name", plan.all[variant].label()).set("values", values_json(plan.all[variant])));
  }
  document.set("variants", std::move(variants));
}

void print_sweep(const Options& options, const detail::SweepPlan& plan, const ShardPlacement& placement,
                 const SweepReport& report) {
  const detail::SweepOutcome& sweep = report.outcome;
  print_heading(fmt::format("{}: {}", options.files.front(), count_text(plan)));
  print(table({{"on", fmt::format("{} (device {})", report.gpu.name, report.gpu.ordinal)},
               {"checked by", check_name(options)},
               {"tried", fmt::format("{} now, {} earlier", sweep.tried, sweep.resumed)},
               {"stored in", report.folder.string()}}));
  // The ranks share one terminal, and the last to end has every result.
  if (sweep.winner || sweep.untried == 0 || !placement.local_rank) print_results(sweep.results);
  if (sweep.winner) print_winner(*sweep.winner, sweep.results);
  if (sweep.untried == 0) return;
  print(fmt::format("\nStill untried: {}. {}\n", detail::counted(sweep.untried, "variant"),
                    options.tune.max_seconds ? "The same command goes on with them."
                                             : "The last shard to end names the winner; see also --merge."));
}

void add_sweep(const Options& options, const detail::SweepPlan& plan, const SweepReport& report, Json& document) {
  const detail::SweepOutcome& sweep = report.outcome;
  document.set("file", options.files.front())
      .set("problem_size", problem_size(options.settings.launch))
      .set("gpu", report.gpu);
  add_counts(plan, document);
  document.set("device", report.gpu.ordinal).set("checked_by", check_name(options));
  document.set("tried", sweep.tried).set("resumed", sweep.resumed).set("untried", sweep.untried);
  document.set("variants", Json::array_of(sweep.results, result_json));
  document.set("winner", sweep.winner ? result_json(*sweep.winner) : Json());
  document.set("warnings", sweep.warnings).set("folder", report.folder.string());
}

}  // namespace cukload::cli
