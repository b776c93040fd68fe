#pragma once

// Puts a process's calls in order with the text of `--ready`, which the command searches for in the program's output.

#include <cstdint>

namespace cukload::attach {

[[nodiscard]] bool is_output_searched() noexcept;

/// The time at which a cost begins. It first lets the command read what the process has printed, so that a cost just
/// after the line that marks the end of start-up is never taken to be before it.
[[nodiscard]] std::int64_t begin_cost() noexcept;

/// Under `--fail-on`, lets the command tell whether any launch followed the text.
void note_launch_for_gate() noexcept;

/// Tells the command if this process prints to another process, which could delay the text.
void note_output_route() noexcept;

}  // namespace cukload::attach
