#include "output/console.hpp"
#include "output/explain.hpp"
#include "process_end.hpp"
#include "support/os/file.hpp"
#include "support/text.hpp"
#include "verbs/shared/named_files.hpp"
#include "verbs/tune/protocol.hpp"
#include "verbs/verbs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <system_error>

namespace cukload::cli {
namespace {

enum ExitStatus : int { done = 0, input_failed = 1, wrong_command_line = 2, machine_lacks_something = 3 };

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

void dispatch(const Options& options, Json& document) {
  if (options.show_source) {
    show_source(options, document);
    return;
  }
  if (options.verb != Verb::compile && !options.earlier_kernels.empty() && !detail::environment(child_variable)) {
    print_diagnostic("warning",
                     fmt::format("only the last -k counts, so {} is left out; --against compares two kernels",
                                 detail::join(options.earlier_kernels, " and ")));
  }
  protect_inputs(options);
  declare_outputs(options);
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

ExitStatus report(const Error& error, Json& document) {
  document.set("error", error);
  print_diagnostic("error", error.what());
  return status_for(error.code());
}

ExitStatus run_command(const std::vector<std::string>& words) {
  // A command line that can't be parsed still gets its error as JSON.
  bool json = std::ranges::find(words, "--json") != words.end();
  occupy_standard_error();
  note_multiline_words(words);
  Json document = Json::document();
  ExitStatus status = done;
  std::string input_name = "the command line";
  try {
    const Options options = parse_command_line(words);
    if (!options.files.empty())
      input_name = options.files.size() == 1 ? options.files.front() : detail::counted(options.files.size(), "file");
    report_crashes(input_name, json);
    handle_interruptions();
    dispatch(options, document);
    if (options.verb == Verb::help) json = false;
  } catch (const job::KernelChoiceNeeded& error) {
    status = report(with_commands(error, words), document);
  } catch (const Error& error) {
    status = report(error, document);
  } catch (const std::bad_alloc&) {
    status = report(Error(ErrorCode::out_of_memory, out_of_memory_message(input_name)), document);
  } catch (const std::system_error& error) {
    // A thread that can't start throws one of these codes.
    const bool lacks_memory =
        error.code() == std::errc::resource_unavailable_try_again || error.code() == std::errc::not_enough_memory;
    status = report(lacks_memory ? Error(ErrorCode::out_of_memory, out_of_memory_message(input_name))
                                 : Error(ErrorCode::io, error.what()),
                    document);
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
