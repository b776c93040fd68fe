#pragma once

// How the command ends when it is interrupted, or crashes.

#include <string>
#include <string_view>

namespace cukload::cli {

/// From now on SIGINT, SIGTERM and SIGHUP end the process by that signal, once nvcc and its folder are gone.
/// Call it before any thread starts.
void handle_interruptions();

/// Ends this process as if that signal had, without a core dump.
[[noreturn]] void end_by_signal(int signal);

/// From now on a crash, as in the driver's own assembler, is exit status 1 with a message that names `input_name`.
void report_crashes(std::string_view input_name, bool as_json);

}  // namespace cukload::cli
