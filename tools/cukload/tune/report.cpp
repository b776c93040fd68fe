#include "tune/report.hpp"

#include "run/command_line.hpp"
#include "support/first_line.hpp"
#include "support/text.hpp"
#include "tune/identity.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace cukload::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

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
  Words names;
  for (const std::string& text : options.expects) names.push_back("--expect " + text);
  for (const std::string& text : options.against) names.push_back("--against " + text);
  return names.empty() ? "the first variant that runs" : detail::join(names, ", ");
}

std::string count_text(const Agenda& agenda) {
  std::string text = detail::counted(agenda.all.size(), "variant");
  if (agenda.chosen.size() < agenda.all.size()) text += fmt::format(", {} sampled", agenda.chosen.size());
  const TuningShard& shard = agenda.placement.shard;
  if (shard.count > 1) text += fmt::format(", {} in shard {}/{}", agenda.own.size(), shard.index, shard.count);
  return text;
}

void print_rows(std::string_view heading, Rows rows) {
  const std::size_t more = rows.size() - std::min(rows.size(), most_rows);
  rows.resize(rows.size() - more);
  print("\n");
  print_heading(heading);
  print(table(rows));
  if (more > 0) print(fmt::format("  and {} more, which --json lists\n", detail::grouped(more)));
}

void print_results(const std::vector<VariantResult>& results) {
  Rows good{{"rank", "variant", "p50", "ratio", "samples", ""}};
  Rows bad;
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
  print("\n");
  print_heading(fmt::format("winner: {}, {}", winner.variant.label(), time_text(winner.us.p50)));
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

void add_counts(const Agenda& agenda, Json& document) {
  Json shard;
  shard.set("index", agenda.placement.shard.index).set("count", agenda.placement.shard.count);
  document.set("space", agenda.all.size()).set("sampled", agenda.chosen.size()).set("shard", std::move(shard));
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

void print_agenda(const Agenda& agenda) {
  print_heading(count_text(agenda));
  for (const std::size_t variant : agenda.own) print_line("  " + agenda.all[variant].label());
  print("\nA dry run: nothing was compiled or launched.\n");
}

void add_agenda(const Agenda& agenda, Json& document) {
  add_counts(agenda, document);
  Json variants = Json::array();
  for (const std::size_t variant : agenda.own) {
    variants.push(Json().set("name", agenda.all[variant].label()).set("values", values_json(agenda.all[variant])));
  }
  document.set("variants", std::move(variants));
}

void print_sweep(const Options& options, const Agenda& agenda, const SweepResult& sweep) {
  print_heading(fmt::format("{}: {}", options.files.front(), count_text(agenda)));
  print(table({{"on", fmt::format("{} (device {})", sweep.gpu.name, sweep.gpu.ordinal)},
               {"checked by", check_name(options)},
               {"tried", fmt::format("{} now, {} earlier", sweep.tried, sweep.resumed)},
               {"stored in", sweep.folder.string()}}));
  // The ranks share one terminal, and the last to end has every result.
  if (sweep.winner || sweep.untried == 0 || !agenda.placement.local_rank) print_results(sweep.results);
  if (sweep.winner) print_winner(*sweep.winner, sweep.results);
  if (sweep.untried == 0) return;
  print(fmt::format("\nStill untried: {}. {}\n", detail::counted(sweep.untried, "variant"),
                    options.tune.max_seconds ? "The same command goes on with them."
                                             : "The last shard to end names the winner; see also --merge."));
}

void add_sweep(const Options& options, const Agenda& agenda, const SweepResult& sweep, Json& document) {
  document.set("file", options.files.front()).set("problem_size", problem_size(options)).set("gpu", sweep.gpu);
  add_counts(agenda, document);
  document.set("device", sweep.gpu.ordinal).set("checked_by", check_name(options));
  document.set("tried", sweep.tried).set("resumed", sweep.resumed).set("untried", sweep.untried);
  Json variants = Json::array();
  for (const VariantResult& result : sweep.results) variants.push(result_json(result));
  document.set("variants", std::move(variants)).set("winner", sweep.winner ? result_json(*sweep.winner) : Json());
  document.set("warnings", sweep.warnings).set("folder", sweep.folder.string());
}

}  // namespace cukload::cli
