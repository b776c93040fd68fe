#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::detail {

/// A program to run. No shell is involved.
struct Command {
  /// The program and then its arguments. A program's name without a slash is looked up on `PATH`.
  std::vector<std::string> words{};
  /// "NAME=VALUE" sets a variable on top of this process's environment, and "NAME" alone removes one.
  std::vector<std::string> environment{};
  std::filesystem::path folder{};  ///< The working folder. By default, this process's.
  std::string input{};             ///< The program's standard input.
  /// For `run_process`: if this process dies, a `Watchdog` kills the program and its children.
  bool ends_with_caller = false;
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the number of a fatal signal.
  std::string out{};
  std::string err{};
  int signal = 0;  ///< The signal that killed the program, or 0.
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

/// Starts a program, which the caller must reap. The child inherits only `streams`, and no blocked or ignored signal.
/// `Command::input` is not used. Throws `unavailable` if the program can't start.
[[nodiscard]] pid_t start_process(const Command& command, const Streams& streams, ProcessGroup group);

/// Runs a program to its end. The child inherits no descriptor of this process. Throws `unavailable` if the program
/// can't start.
[[nodiscard]] ProcessResult run_process(const Command& command);

}  // namespace cukload::detail
