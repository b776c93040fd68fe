#pragma once

#include <filesystem>
#include <span>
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
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 plus the signal that ended it.
  std::string out{};
  std::string err{};
};

/// Runs a program to its end. It inherits no other descriptor. Throws `unavailable` if it can't start.
[[nodiscard]] ProcessResult run_process(const Command& command);

}  // namespace cukload::detail
