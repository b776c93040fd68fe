#include "verbs/sanitize/sanitizer.hpp"

#include "compile/nvcc/workspace.hpp"
#include "inspect/cuda_programs.hpp"
#include "output/command_line.hpp"
#include "support/fail.hpp"
#include "support/serialise.hpp"
#include "support/text.hpp"
#include "verbs/sanitize/sanitized_launch.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

namespace fs = std::filesystem;

/// Each thread that meets a bug makes a report, and a report takes the sanitizer about a millisecond.
constexpr std::uint64_t most_reports = 10'000;

CommandWords tool_words(const std::string& tool, const fs::path& log) {
  CommandWords words{"--tool", tool, "--log-file", log.string(), "--print-limit", std::to_string(most_reports)};
  append_words(words, {"--target-processes", "application-only", "--show-backtrace", "device", "--strip-paths", "no"});
  append_words(words, {"--report-api-errors", "no", "--destroy-on-device-error", "kernel"});
  // Without padding, the next buffer may begin just where one ends.
  if (tool == "memcheck") append_words(words, {"--padding", "65536"});
  return words;
}

SanitizerRequest request_for(const std::string& tool, std::size_t job, const Options& options) {
  // Under the other tools, stale numbers in an output could only cause findings that don't recur.
  SanitizerRequest request{.job = job, .leaves_outputs_uninitialised = tool == "initcheck"};
  for (const auto& [name, value] : options.variant.value_or(Variant{}).values) {
    request.varied_names.push_back(name);
    request.varied_values.push_back(value);
  }
  return request;
}

[[noreturn]] void fail_unchecked(const std::string& tool, const SanitizerLog& log, const SanitizedRecord& record,
                                 const detail::ProcessResult& ended) {
  std::string cause = detail::join(log.complaints, "; ");
  if (cause.empty()) cause = record.error;
  if (cause.empty()) cause = fmt::format("it ended with status {}. {}{}", ended.status, ended.out, ended.err);
  detail::fail(ErrorCode::unavailable, "compute-sanitizer's {} couldn't check the kernel: {}", tool,
               detail::trim(cause));
}

void run_tool(const fs::path& program, const std::string& tool, const job::Job& job, std::size_t index,
              const Options& options, SanitizerReport& report) {
  const detail::Workspace folder;
  const auto content_of = [&](const char* name) {
    return fs::exists(folder / name) ? detail::read_file(folder / name) : std::string();
  };
  folder.write(sanitizer_request_file, detail::pack(request_for(tool, index, options)));
  CommandWords words{program.string()};
  append_words(words, tool_words(tool, folder / "log"));
  words.push_back(fs::read_symlink("/proc/self/exe"));
  words.insert(words.end(), options.words.begin() + 1, options.words.end());
  const detail::ProcessResult ended = detail::run_process(
      {.words = std::move(words),
       .environment = {fmt::format("{}={}", sanitizer_variable, (folder / ".").string()), "LC_ALL=C"},
       .ends_with_caller = true});

  const SanitizerLog log = read_sanitizer_log(content_of("log"));
  SanitizedRecord record;
  if (!detail::unpack(content_of(sanitizer_record_file), record)) record = {};
  const bool is_users_fault = record.code == ErrorCode::kernel_fault || record.code == ErrorCode::timed_out ||
                              record.code == ErrorCode::bad_launch;
  if (log.errors.empty() && is_users_fault) throw Error(record.code, record.error);
  const bool is_clean = log.count == 0 && log.complaints.empty() && record.has_ended && record.error.empty();
  if (log.errors.empty() && !is_clean) fail_unchecked(tool, log, record, ended);

  report.is_cut_short = report.is_cut_short || log.errors.size() >= most_reports;
  for (SanitizerFinding& finding : findings_in(log.errors, tool, job, record.addresses)) {
    if (index > 0) finding.kernel = "the reference " + finding.kernel;
    // The other tools stumble over a bad access too.
    const auto is_same = [&](const SanitizerFinding& other) {
      return other.tool == "memcheck" && tool != other.tool && other.places == finding.places &&
             other.buffer == finding.buffer;
    };
    if (std::ranges::none_of(report.findings, is_same)) report.findings.push_back(std::move(finding));
  }
}

}  // namespace

fs::path find_sanitizer() {
  if (const auto program = detail::find_cuda_program("compute-sanitizer")) return *program;
  detail::fail(ErrorCode::unavailable,
               "compute-sanitizer is neither in the toolkit nor on PATH; install NVIDIA's package cuda-sanitizer");
}

void sanitize(const PlannedJobs& planned, const Options& options, job::JobRunner& runner, SanitizerReport& report) {
  if (!runner.gpu()) static_cast<void>(runner.device());  // A missing GPU matters more than a missing sanitizer.
  const fs::path program = find_sanitizer();
  for (const std::string& tool : options.sanitizers) {
    run_tool(program, tool, planned.job, 0, options, report);
    for (std::size_t i = 0; i < planned.references.size(); ++i) {
      if (planned.references[i].has_kernels())
        run_tool(program, tool, planned.references[i].job, i + 1, options, report);
    }
    report.tools.push_back(tool);
  }
}

}  // namespace cukload::cli
