#include "compile/link/link_log.hpp"

#include "compile/diagnostics.hpp"
#include "source/text_patterns.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

std::string_view undefined_in(std::string_view line) {
  // ptxas only warns about an unresolved variable, and then defines the variable itself.
  for (const char* before :
       {"Undefined reference to '", "Unresolved extern function '", "Unresolved extern variable '"}) {
    if (const std::string_view symbol = text_between(line, before, "'"); !symbol.empty()) return symbol;
  }
  return {};
}

bool is_chatter(std::string_view line) {
  return line.empty() || line.starts_with("ERROR NVJITLINK_ERROR_PTX_COMPILE") || line.ends_with(": finish") ||
         line.starts_with("INFO: ") || line.starts_with("ERROR in nvvmCompileProgram") ||
         contains(line, "Ptx assembly aborted due to errors") ||
         (contains(line, " .debug_") && line.ends_with("section not found"));
}

/// "ptxas input, line 11; error   : text" becomes "file:11: error: text".
std::string reword(std::string_view line, std::string_view file) {
  for (const std::string_view severity : {"error   : ", "fatal   : ", "warning : ", "info    : "}) {
    const std::size_t at = line.find(severity);
    if (at == std::string_view::npos) continue;
    std::string place(file);
    if (const std::string_view number = text_between(line.substr(0, at), ", line ", ";"); !number.empty()) {
      place = fmt::format("{}:{}", file.empty() ? "PTX" : file, number);
    }
    return fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ",
                       severity.starts_with("fatal") ? "error" : trim(severity.substr(0, severity.find(':'))),
                       trim(line.substr(at + severity.size())));
  }
  return std::string(line);
}

void fail_if_wrong_target(const ToolRun& run, std::string_view name, std::string_view target) {
  if (const std::string_view version = text_between(run.log, "Unsupported .version ", ";"); !version.empty()) {
    fail(ErrorCode::wrong_target,
         "can't assemble {}: it is PTX {}, and the newest that this toolkit supports is {}; "
         "use a newer toolkit, or build it with an older one",
         name, version, text_between(run.log, "current version is '", "'"));
  }
  if (contains(run.log, "is not defined for option 'gpu-name'")) {
    fail(ErrorCode::wrong_target, "this toolkit can't make code for {}; choose another target, or another toolkit",
         target);
  }
  if (contains(run.log, "LTOIR arch newer than target")) {
    fail(ErrorCode::wrong_target, "{0} has no code for {1}: it holds LTO-IR for a newer GPU. Build it for {1}", name,
         target);
  }
}

}  // namespace

LinkLog read_log(const ToolRun& run) {
  LinkLog log;
  for (const std::string_view whole : split(run.log, '\n')) {
    const std::string_view line = trim(whole);
    if (is_chatter(line)) continue;
    if (const std::string_view symbol = undefined_in(line); !symbol.empty()) {
      if (std::ranges::count(log.undefined, symbol) == 0) log.undefined.emplace_back(symbol);
      continue;
    }
    const bool is_error = contains(line, "error   : ") || contains(line, "fatal   : ") ||
                          (!run.succeeded && !contains(line, "warning") && !contains(line, "info    : "));
    for (std::string& diagnostic : split_diagnostics(reword(line, run.refused))) {
      (is_error ? log.errors : log.warnings).push_back(std::move(diagnostic));
    }
  }
  return log;
}

void fail_run(const ToolRun& run, std::string_view subject, std::string_view target) {
  const std::string_view name = run.refused.empty() ? subject : run.refused;
  fail_if_wrong_target(run, name, target);
  const std::string errors = join(read_log(run).errors, "\n");
  if (contains(run.log, "ptxas ")) throw CompileError(fmt::format("can't assemble {} for {}", name, target), errors);
  if (contains(run.log, ": parse ") || contains(run.log, "incompatible IR")) {
    fail(ErrorCode::bad_image,
         "can't link {}: LTO-IR is cut short, damaged or from another CUDA release; build it again with this "
         "toolkit\n{}",
         name, errors);
  }
  if (contains(errors, "bad input")) {
    fail(ErrorCode::link_failed,
         "can't link {} for {}: nvJitLink can't read it, so it is damaged or from a newer CUDA release; build it with "
         "this toolkit, or set CUDA_HOME to the one that built it\n{}",
         name, target, errors);
  }
  fail(ErrorCode::link_failed, "can't link {} for {}:\n{}", name, target,
       errors.empty() ? "nvJitLink failed, and gave no reason" : errors);
}

}  // namespace cukload::detail
