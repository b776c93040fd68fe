#pragma once

// Puts a process's calls in order with the text of `--ready`, which the command searches for in the program's output.

#include <cstdint>

namespace cukload::attach {

/// Stops the standard streams of C and C++ from holding the text back. `program` is a handle for `dlsym`.
void prepare_streams(void* program) noexcept;

/// The time at which a cost begins. It first lets the command read what the program has printed, so that a cost just
/// after the line that marks the end of start-up is never taken to be before it.
[[nodiscard]] std::int64_t begin_cost() noexcept;

/// For a call that is nearly always quick. It waits for the command only under `--fail-on`.
[[nodiscard]] std::int64_t begin_quick_call() noexcept;

/// Under `--fail-on`, lets the command tell whether any launch followed the text.
void note_launch_for_gate() noexcept;

/// Tells the command if this process prints to another process or to a file, through which the text would come late.
void note_output_route();

}  // namespace cukload::attach
