#include "output/console.hpp"
#include "output/failure.hpp"
#include "process_end.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"
#include "verbs/sanitize/sanitized_launch.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/shared/session.hpp"
#include "verbs/tune/protocol.hpp"
#include "verbs/verbs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace cukload::cli {
namespace {

enum ExitStatus : int { input_failed = 1, wrong_command_line = 2, machine_lacks_something = 3 };

ExitStatus status_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::not_found:
    case ErrorCode::ambiguous:
    case ErrorCode::bad_argument:
    case ErrorCode::bad_launch:
    case ErrorCode::bad_option: return wrong_command_line;
    case ErrorCode::unavailable: return machine_lacks_something;
    default: return input_failed;
  }
}

/// With standard error closed, the next file to be opened would get its number, and then its messages.
void occupy_standard_error() {
  if (::fcntl(STDERR_FILENO, F_GETFD) >= 0) return;
  const int nowhere = ::open("/dev/null", O_WRONLY);
  if (nowhere < 0 || nowhere == STDERR_FILENO) return;
  ::dup2(nowhere, STDERR_FILENO);
  ::close(nowhere);
}

void do_verb(const Options& options, Session& session, Json& document) {
  protect_inputs(options);
  declare_outputs(options);
  const auto once_or_varied = [&](const Round& round) {
    options.vary.names.empty() ? round(options, session, document) : vary(options, session, document, round);
  };
  switch (options.verb) {
    case Verb::help: print(options.help); break;
    case Verb::run: once_or_varied(run); break;
    case Verb::compile: compile_files(options, document); break;
    case Verb::inspect: inspect(options, session, document); break;
    case Verb::bench: once_or_varied(bench); break;
    case Verb::profile: profile(options, document); break;
    case Verb::tune: tune(options, document); break;
    case Verb::startup: startup(options, document, session.program_ending); break;
    case Verb::capture: capture(options, document, session.program_ending); break;
    case Verb::cache: manage_cache(options, document); break;
    case Verb::doctor: doctor(options, document); break;
    case Verb::completion: completion(options, document); break;
  }
}

/// Returns how a program that the verb ran has ended, or 0.
int dispatch(const Options& options, Json& document) {
  if (options.show_source) {
    show_source(options, document);
    return 0;
  }
  if (is_under_sanitizer()) {
    launch_under_sanitizer(options);
    return 0;
  }
  if (options.verb != Verb::compile && !options.earlier_kernels.empty() && !detail::environment(child_variable)) {
    print_diagnostic("warning",
                     fmt::format("only the last -k counts, so {} is left out; --then launches another kernel, and "
                                 "--against compares two",
                                 detail::join(options.earlier_kernels, " and ")));
  }
  Session session(options);
  options.watch ? watch(options, session, do_verb) : do_verb(options, session, document);
  return session.program_ending;
}

int run_command(const std::vector<std::string>& words) {
  // A command line that can't be parsed still gets its error as JSON.
  const bool runs_program = words.size() > 1 && (words[1] == "startup" || words[1] == "capture");
  bool json = std::ranges::find(words, "--json") < (runs_program ? std::ranges::find(words, "--") : words.end());
  int ending = 0;
  occupy_standard_error();
  note_multiline_words(words);
  Json document = Json::document();
  Options options{.words = words};
  const auto work = [&] {
    options = parse_command_line(words);
    report_crashes(input_name(options), json);
    if (!runs_program) handle_interruptions();
    ending = dispatch(options, document);
    if (options.verb == Verb::help) json = false;
  };
  const std::optional<Error> failure = failure_of(work, options);
  if (failure) report_failure(*failure, document);
  if (json) document.print();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    print_diagnostic("error", "can't write to standard output: " + detail::system_message(errno));
    return input_failed;
  }
  if (failure) return status_for(failure->code());
  if (WIFSIGNALED(ending)) end_by_signal(WTERMSIG(ending));
  return WEXITSTATUS(ending);
}

}  // namespace
}  // namespace cukload::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too.
  // No exit handlers: another thread may still be starting the driver, or waiting for a kernel that runs on.
  std::_Exit(cukload::cli::run_command({argv, argv + argc}));
}
