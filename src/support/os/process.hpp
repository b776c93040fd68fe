#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::detail {

/// A program to run. No shell reads any part of it.
struct Command {
  /// The program, found on `PATH` unless it holds a slash, then its arguments.
  std::vector<std::string> words{};
  /// "NAME=VALUE" sets a variable on top of this process's environment, and "NAME" alone removes one.
  std::vector<std::string> environment{};
  std::filesystem::path folder{};  ///< Where it runs; by default, where this process does.
  std::string input{};             ///< Its standard input.
  bool ends_with_caller = false;   ///< For `run_process`: a `Watchdog` ends it, and all that it starts.
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out{};
  std::string err{};
  int signal = 0;  ///< The one that ended it, if any did.
};

/// "SIGSEGV (Segmentation fault)".
[[nodiscard]] std::string signal_name(int signal);

/// The descriptors that become a child's standard streams. -1 stands for /dev/null.
struct Streams {
  int in = -1;
  int out = -1;
  int err = -1;
};

enum class ProcessGroup {
  callers,
  own,  ///< Out of reach of the terminal's signals, such as Ctrl-C.
};

/// Starts a program, which the caller must reap. It inherits no other descriptor, and no blocked or ignored
/// signal. `Command::input` is not used. Throws `unavailable` if it can't start.
[[nodiscard]] pid_t start_process(const Command& command, const Streams& streams, ProcessGroup group);

/// Runs a program to its end. It inherits no other descriptor. Throws `unavailable` if it can't start.
[[nodiscard]] ProcessResult run_process(const Command& command);

}  // namespace cukload::detail
