#pragma once

// Running another program with the attached library in each of its processes.

#include "compile/workers/channel.hpp"
#include "job/startup/account.hpp"
#include "options/options.hpp"

#include <filesystem>
#include <functional>
#include <string_view>
#include <vector>

namespace cukload::cli {

inline constexpr std::string_view lost_calls_cause =
    "a process became another user, or ran out of file descriptors or of room in TMPDIR";

struct AttachedRun {
  int ending = 0;  ///< As `waitpid` gives it.
  bool has_survivors = false;
  bool has_lost_calls = false;
  bool has_relayed_text = false;    ///< The text of `--ready` may have come through another process or a file.
  bool is_idle_after_text = false;  ///< With `--fail-on`, the text of `--ready` came, and no launch followed it.
  int output_error = 0;             ///< The `errno` with which passing the program's output on failed.
  job::ProgramTimes times{};
  std::vector<job::ProcessAccount> processes{};  ///< Empty if no process loaded the library.
};

/// Throws `unavailable` if it wasn't installed with the command.
[[nodiscard]] std::filesystem::path find_attach_library();

/// Runs the program to its end. It gets this process's input, output and signals, except that with `--json` its output
/// goes to standard error. If `on_offer` is given, it gets a connection for each launch that is offered for capture.
/// Call this before any thread starts.
[[nodiscard]] AttachedRun run_attached(const Options& options,
                                       const std::function<void(detail::Channel)>& on_offer = {});

/// Why the run may lack something, in whole sentences.
[[nodiscard]] std::vector<std::string> blind_spots(const AttachedRun& run);

/// "exited with status 3" or "was ended by SIGKILL (Killed)".
[[nodiscard]] std::string ending_text(int ending);
/// A long name, cut to fit a table.
[[nodiscard]] std::string shortened(const std::string& name);

}  // namespace cukload::cli
