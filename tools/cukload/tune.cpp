#include "options/parser.hpp"
#include "setup/input_file.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "tune/child.hpp"
#include "tune/identity.hpp"
#include "tune/protocol.hpp"
#include "tune/report.hpp"
#include "tune/sweep.hpp"
#include "tuning/store.hpp"
#include "verbs.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

using detail::fail;

void require_rereadable(const Options& options) {
  const std::string& file = options.files.front();
  std::error_code ignored;
  if (file == "-" || std::filesystem::is_other(file, ignored)) {
    fail(ErrorCode::bad_option, "tune reads its source for each variant; put it in a file");
  }
  const InputFile readable(file, options);
}

void merge_results(const Options& options) {
  for (const std::filesystem::path& from : options.tune.merges) {
    const std::size_t count = detail::merge_tuning(from, {});
    merge_launches(from, detail::tuning_folder());
    print_diagnostic("note", fmt::format("took in {} from {}", detail::counted(count, "new file"), from.string()));
  }
}

std::size_t count_of(const SweepResult& sweep, VariantStatus status) {
  return static_cast<std::size_t>(std::ranges::count(sweep.results, status, &VariantResult::status));
}

void doubt_first_variant(const Options& options, SweepResult& sweep) {
  const std::size_t wrong = count_of(sweep, VariantStatus::wrong);
  if (!options.expects.empty() || !options.against.empty() || wrong <= count_of(sweep, VariantStatus::ok)) return;
  sweep.warnings.push_back(fmt::format(
      "most variants disagree with the first{}, which may itself be the wrong one. Check them with --expect or "
      "--against, or allow for rounding with --rtol",
      sweep.first ? fmt::format(" ({})", sweep.first->label()) : ""));
}

[[noreturn]] void fail_no_winner(const SweepResult& sweep) {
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
  const Agenda agenda = make_agenda(options);
  require_rereadable(options);
  if (options.dry_run) {
    options.json ? add_agenda(agenda, document) : print_agenda(agenda);
    return;
  }
  merge_results(options);
  SweepResult sweep = run_sweep(options, agenda);
  doubt_first_variant(options, sweep);
  options.json ? add_sweep(options, agenda, sweep, document) : print_sweep(options, agenda, sweep);
  for (const std::string& warning : sweep.warnings) print_diagnostic("warning", warning);
  const bool awaits_others = sweep.untried > 0 && agenda.placement.shard.count > 1;
  if (!sweep.winner && !awaits_others) fail_no_winner(sweep);
}

}  // namespace cukload::cli
