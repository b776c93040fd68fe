#include "options/parser.hpp"
#include "support/fail.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"
#include "tuning/store.hpp"
#include "verbs/shared/open_job.hpp"
#include "verbs/tune/child_tester.hpp"
#include "verbs/tune/protocol.hpp"
#include "verbs/tune/report.hpp"
#include "verbs/tune/storage_key.hpp"
#include "verbs/tune/trial_server.hpp"
#include "verbs/tune/variants.hpp"
#include "verbs/vary/combination.hpp"
#include "verbs/verbs.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

void check_source(const Options& options) {
  const std::string& file = options.files.front();
  std::error_code ignored;
  if (file == "-" || std::filesystem::is_other(file, ignored)) {
    fail(ErrorCode::bad_option, "tune reads its source for each variant; put it in a file");
  }
}

/// Whether a word other than the name's own `--vary` mentions it.
bool is_in_another_option(const std::string& name, const Options& options) {
  const auto has_name = [&](const std::string& text) { return detail::mentions(text, name); };
  return std::ranges::count_if(options.words, has_name) > 1 ||
         std::ranges::any_of(options.options_files,
                             [&](const auto& file) { return has_name(detail::read_file(file)); });
}

void warn_of_unused_names(const Variant& variant, const Options& options) {
  const job::JobSpec spec = open_job(options);
  const Compiler compiler;
  for (const auto& [name, value] : variant.values) {
    if (is_in_another_option(name, options) || use_in_sources(name, spec, compiler) != detail::NameUse::none) continue;
    print_diagnostic("warning",
                     name + " is varied, but neither the source nor another option uses it; check its spelling");
  }
}

void merge_results(const std::vector<std::filesystem::path>& sources) {
  for (const std::filesystem::path& from : sources) {
    const std::size_t count = detail::merge_tuning(from, {});
    merge_launches(from, detail::tuning_folder());
    print_diagnostic("note", fmt::format("took in {} from {}", detail::counted(count, "new file"), from.string()));
  }
}

std::size_t count_of(const detail::SweepOutcome& sweep, VariantStatus status) {
  return static_cast<std::size_t>(std::ranges::count(sweep.results, status, &VariantResult::status));
}

void warn_if_baseline_is_outvoted(const Options& options, detail::SweepOutcome& sweep) {
  const std::size_t wrong = count_of(sweep, VariantStatus::wrong);
  if (!sweep.baseline || !options.settings.checks.expects.empty() || !options.against.empty() || options.with_file ||
      wrong <= count_of(sweep, VariantStatus::ok))
    return;
  sweep.warnings.push_back(fmt::format(
      "most variants disagree with the first ({}), which may itself be the wrong one. Check them with --expect or "
      "--against, or allow for rounding with --rtol",
      sweep.baseline->label()));
}

[[noreturn]] void fail_no_winner(const detail::SweepOutcome& sweep) {
  if (const auto& error = sweep.first_failure) {
    fail(error->code(), "no variant can win; the first to fail: {}", error->what());
  }
  fail(ErrorCode::check_failed, "no variant can win, by the stored results; --fresh tries them again");
}

}  // namespace

void tune(const Options& options, Json& document) {
  if (const auto device = detail::environment(child_variable)) {
    serve_sweep(options, static_cast<int>(parse_count_up_to(*device, 1U << 16U)));
    return;
  }
  std::vector<Variant> variants = read_variants(options.vary, options.settings);
  const ShardPlacement placement = read_placement(options.tune.shard);
  const detail::SweepPlan plan =
      detail::plan_sweep(std::move(variants), {.max_variants = options.tune.budget,
                                               .has_time_limit = options.tune.max_seconds.has_value(),
                                               .shard = placement.shard});
  check_source(options);
  warn_of_unused_names(plan.all.front(), options);
  if (options.dry_run) {
    options.json ? add_sweep_plan(plan, document) : print_sweep_plan(plan);
    return;
  }
  merge_results(options.tune.merges);
  SweepReport report = sweep_in_child(options, plan, choose_device(placement, options.device));
  detail::SweepOutcome& sweep = report.outcome;
  warn_if_baseline_is_outvoted(options, sweep);
  options.json ? add_sweep(options, plan, report, document) : print_sweep(options, plan, placement, report);
  for (const std::string& warning : sweep.warnings) print_diagnostic("warning", warning);
  const bool awaits_others = sweep.untried > 0 && plan.shard.count > 1;
  if (!sweep.winner && !awaits_others) fail_no_winner(sweep);
}

}  // namespace cukload::cli
