#include "output/console.hpp"
#include "output/protected_files.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/startup/report.hpp"
#include "verbs/verbs.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

bool falls_under(job::StartupPhase phase, LateGate gate) {
  using enum job::StartupPhase;
  switch (gate) {
    case LateGate::load: return phase != compile && phase != link && phase != first_launch;
    case LateGate::compile: return phase == compile || phase == link || phase == ptx_compile;
    case LateGate::launch: return phase == first_launch;
  }
  return false;
}

/// With `-E` or `-I`, Python ignores the variable that asks it not to hold back its lines.
bool holds_lines_back(const job::ProcessAccount& process) {
  const std::vector<std::string>& words = process.command;
  if (words.empty() || !std::filesystem::path(words.front()).filename().string().starts_with("python")) return false;
  std::string flags;
  for (std::size_t i = 1; i < words.size() && words[i].starts_with('-'); ++i) {
    const std::size_t with_value = words[i].find_first_of("cmWX");
    flags += words[i].substr(0, with_value);
    if (with_value == std::string::npos) continue;
    if (words[i][with_value] == 'c' || words[i][with_value] == 'm') break;
    if (with_value + 1 == words[i].size()) ++i;
  }
  return flags.find_first_of("EI") != std::string::npos && !detail::contains(flags, "u");
}

/// A gate must not pass if a late call could have gone unseen.
void require_whole_view(const AttachedRun& run, const ProgramOptions& program) {
  constexpr ErrorCode code = ErrorCode::check_failed;
  if (std::ranges::none_of(run.processes, &job::ProcessAccount::uses_cuda))
    detail::fail(code, "--fail-on: no process was seen to use CUDA, so nothing was checked");
  if (run.has_survivors)
    detail::fail(code,
                 "--fail-on: the program left a process running, which can't be checked; keep it in the foreground");
  if (run.has_lost_calls) detail::fail(code, "--fail-on: some calls couldn't be checked, because {}", lost_calls_cause);
  if (program.ready_text && std::ranges::any_of(run.processes, holds_lines_back))
    detail::fail(code, "--fail-on: with -E or -I, Python may have held back the text of --ready; give it -u too");
  if (run.has_relayed_text) {
    detail::fail(
        code,
        "--fail-on: the text of --ready may have been delayed, because a process that launches kernels prints into a "
        "pipe, or printed that text to a file; let it print straight to cukload, or send its output to a file and have "
        "your script print another text");
  }
  if (run.is_idle_after_text) {
    detail::fail(code,
                 "--fail-on: no kernel was launched after the text of --ready came, so nothing was checked; flush that "
                 "text when it is printed, and give the program work after it");
  }
}

void check_gates(const StartupReport& report, const ProgramOptions& program) {
  if (!report.ready_ms() && (program.ready_text || program.ready_seconds)) {
    const std::string cause = program.ready_text ? fmt::format("the program never printed '{}'", *program.ready_text)
                                                 : "the program ended before --ready-after";
    if (!program.fail_on.empty()) detail::fail(ErrorCode::check_failed, "--fail-on: {}, so nothing was checked", cause);
    print_diagnostic("warning", cause + ", so nothing counts as late");
  }
  const auto late = report.late_calls();
  std::vector<std::string> causes;
  for (const LateGate gate : program.fail_on) {
    const auto is_gated = [&](const auto& each) { return falls_under(each.second.phase, gate); };
    const auto first = std::ranges::find_if(late, is_gated);
    if (first == late.end()) continue;
    causes.push_back(
        fmt::format("{} {}, starting with {}", name_of(gate),
                    detail::counted(static_cast<std::uint64_t>(std::ranges::count_if(late, is_gated)), "time"),
                    cost_title(first->second.phase, shortened(first->second.note))));
  }
  if (!causes.empty()) detail::fail(ErrorCode::check_failed, "--fail-on: {}", detail::join(causes, "; "));
  if (!program.fail_on.empty()) require_whole_view(report.run, program);
}

}  // namespace

void startup(const Options& options, Json& document, int& ending) {
  const ProgramOptions& program = options.program;
  for (const std::string& word : program.command) protect_input(word);
  if (!options.json) print_results_to_stderr();
  StartupReport report{.ptx_cache = find_ptx_cache()};
  if (program.baseline) report.baseline = read_startup_totals(*program.baseline);
  report.run = run_attached(options);
  report.ptx_cache.bytes_after = folder_bytes(report.ptx_cache.folder);
  ending = report.run.ending;

  add_startup(report, options, document);
  if (!options.json) print_startup(report, options);
  if (program.save_result) write_output(*program.save_result, document.compact() + '\n');
  if (options.trace) write_output(*options.trace, startup_trace(report));
  if (const int error = report.run.output_error; error != 0)
    detail::fail(ErrorCode::io, "can't write the program's output: {}", detail::system_message(error));
  check_gates(report, program);
}

}  // namespace cukload::cli
