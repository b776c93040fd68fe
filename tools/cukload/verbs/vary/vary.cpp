#include "output/console.hpp"
#include "output/failure.hpp"
#include "output/protected_files.hpp"
#include "output/run_report.hpp"
#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "tuning/space.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/shared/session.hpp"
#include "verbs/tune/variants.hpp"
#include "verbs/vary/rows.hpp"
#include "verbs/verbs.hpp"

#include <algorithm>
#include <utility>

namespace cukload::cli {
namespace {

VariedRound try_combination(const Variant& variant, Options options, Session& session, const Round& round) {
  options.variant = variant;
  options.json = true;  // The round then prints no report of its own.
  Json values;
  for (const auto& [name, value] : variant.values) values.set(name, value);
  Json json;
  json.set("name", variant.label()).set("values", std::move(values));
  session.summary = {};
  const std::optional<Error> failure = failure_of([&] { round(options, session, json); }, options);
  if (failure) {
    const ErrorCode code = failure->code();
    const bool is_same_for_all = code == ErrorCode::unavailable || code == ErrorCode::ambiguous;
    if (is_same_for_all) throw Error(*failure);
    session.summary.add_failure(*failure);
    json.set("error", *failure);
  } else if (options.dry_run) {
    session.summary.verdict = "planned";
  }
  if (!failure) session.require_varied_names_used();
  json.set("verdict", session.summary.verdict);
  return {.summary = session.summary, .error = failure ? failure->what() : "", .json = json.compact()};
}

std::vector<VariedRound> try_each(std::span<const Variant> variants, const Options& options, Session& session,
                                  const Round& round) {
  std::vector<VariedRound> rounds;
  if (!detail::unpack(session.progress.vary, rounds)) rounds.clear();
  Progress progress(variants.size() - rounds.size());
  session.on_planned = [&](const job::Job& job) {
    for (const job::Launch& launch : job.launches) detail::require_not_redefined(variants[rounds.size()], launch.image);
    if (rounds.empty() && !options.json) print_plan({.job = job, .outcome = {}});
  };
  while (rounds.size() < variants.size()) {
    const Variant& variant = variants[rounds.size()];
    progress.hide();
    rounds.push_back(try_combination(variant, options, session, round));
    const RoundSummary& summary = rounds.back().summary;
    if (options.verb == Verb::bench) progress.advance(variant.label() + ": " + summary.verdict);
    if (!summary.has_failed) continue;
    session.progress.vary = detail::pack(rounds);
    session.recover_from(summary.code);
  }
  progress.hide();
  session.progress.vary.clear();
  session.on_planned = nullptr;
  return rounds;
}

void print_rounds(std::span<const Variant> variants, std::span<const VariedRound> rounds, const Options& options) {
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    const std::string& details = rounds[i].summary.details;
    const std::string& error = rounds[i].error;
    const bool is_repeat = i > 0 && (details.empty() || error.empty()) && details == rounds[i - 1].summary.details &&
                           error == rounds[i - 1].error;
    if ((details.empty() && error.empty()) || is_repeat) continue;
    print_section(variants[i].label());
    print(details);
    if (!error.empty() && !detail::contains(details, "FAILED")) print("  " + error + '\n');
  }
  print_section(detail::counted(rounds.size(), "combination"));
  print(table(varied_rows(variants, rounds, options.verb == Verb::bench)));
}

/// The whole command counts as one round of `--watch`.
void conclude(std::span<const Variant> variants, std::span<const VariedRound> rounds, RoundSummary& whole) {
  whole = {.verdict = rounds.back().summary.verdict, .kernels = rounds.back().summary.kernels};
  std::vector<std::string> failed;
  for (std::size_t i = 0; i < rounds.size(); ++i) {
    if (rounds[i].summary.has_failed) failed.push_back(variants[i].label());
  }
  if (failed.empty()) return;
  const VariedRound& first = *std::ranges::find_if(rounds, [](const auto& round) { return round.summary.has_failed; });
  detail::fail(first.summary.code, "{} of {} failed; with {}: {}", failed.size(),
               detail::counted(rounds.size(), "combination"), failed.front(), detail::first_line(first.error));
}

}  // namespace

void vary(const Options& options, Session& session, Json& document, const Round& round) {
  require_rereadable(options.files.front(), "--vary");
  const std::vector<Variant> variants = read_variants(options.vary, options.settings);
  // A mistake in the files or options is reported once, and not as a failure of each variant.
  static_cast<void>(open_job(options));
  const std::vector<VariedRound> rounds = try_each(variants, options, session, round);
  document.set("file", options.files.front());
  document.set("variants", Json::array_of(rounds, [](const VariedRound& each) { return Json::parse(each.json); }));
  if (!options.json) print_rounds(variants, rounds, options);
  if (const auto& page = options.bench.html; page && !options.dry_run) {
    write_output(*page, plot_page(options.files.front(), variants, rounds));
    document.set("html", page->string());
    if (!options.json) print(fmt::format("\nWrote {}\n", detail::one_line(page->string())));
  }
  conclude(variants, rounds, session.summary);
}

}  // namespace cukload::cli
