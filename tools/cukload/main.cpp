#include "compile/nvcc/workspace.hpp"
#include "output/console.hpp"
#include "support/file.hpp"
#include "verbs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace cukload::cli {
namespace {

enum Status : int { done = 0, input_failed = 1, wrong_command_line = 2, machine_lacks_something = 3 };

Status status_for(ErrorCode code) {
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

/// nvcc is out of reach of the terminal's signals, and has a folder to remove.
void end_after_nvcc(int signal) {
  if (detail::close_workspaces_and_raise(signal)) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, end_after_nvcc) == SIG_IGN) std::signal(signal, SIG_IGN);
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

void dispatch(const Options& options, Json& document) {
  if (options.show_source) {
    show_source(options, document);
    return;
  }
  switch (options.verb) {
    case Verb::help: print(options.help); break;
    case Verb::run: run(options, document); break;
    case Verb::compile: compile_files(options, document); break;
    case Verb::inspect: inspect(options, document); break;
    case Verb::bench: bench(options, document); break;
    case Verb::profile: profile(options, document); break;
    case Verb::tune: tune(options, document); break;
    case Verb::cache: manage_cache(options, document); break;
    case Verb::doctor: doctor(options, document); break;
    case Verb::completion: completion(options, document); break;
  }
}

Status report(const Error& error, Json& document) {
  document.set("error", error);
  print_diagnostic("error", error.what());
  return status_for(error.code());
}

Status run_command(const std::vector<std::string>& words) {
  // A command line that can't be parsed still gets its error as JSON.
  bool json = std::ranges::find(words, "--json") != words.end();
  occupy_standard_error();
  note_names(words);
  Json document = Json::document();
  Status status = done;
  try {
    const Options options = parse_command_line(words);
    handle_interruptions();
    dispatch(options, document);
    if (options.verb == Verb::help) json = false;
  } catch (const Error& error) {
    status = report(error, document);
  } catch (const std::bad_alloc&) {
    status = report(Error(ErrorCode::out_of_memory, "the host is out of memory"), document);
  } catch (const std::exception& error) {
    status = report(Error(ErrorCode::io, error.what()), document);
  }
  if (json) document.print();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    print_diagnostic("error", "can't write to standard output: " + detail::system_message(errno));
    return input_failed;
  }
  return status;
}

}  // namespace
}  // namespace cukload::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if reporting an error fails too.
  // No exit handlers: another thread may still be starting the driver, or waiting for a kernel that runs on.
  std::_Exit(cukload::cli::run_command({argv, argv + argc}));
}
