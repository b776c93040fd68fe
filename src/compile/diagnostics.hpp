#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

inline constexpr std::string_view crash_advice =
    "Check any PTX or inline asm, and that memory didn't run out; or try another toolkit";

/// Splits a compiler's log into diagnostics, each with its source line and caret, and drops its chatter.
/// `file(12): error` becomes `file:12:7: error`, which editors and terminals follow.
[[nodiscard]] std::vector<std::string> split_diagnostics(std::string_view log);

/// Whether a diagnostic is an error, and not a warning or a note.
[[nodiscard]] bool is_error(std::string_view diagnostic);

/// Removes the warnings about the files whose paths begin with any of `prefixes`.
void drop_warnings_under(std::vector<std::string>& diagnostics, std::span<const std::string> prefixes);

/// The first diagnostic that is an error. Empty if there is none.
[[nodiscard]] std::string_view first_error(std::span<const std::string> diagnostics);

}  // namespace cukload::detail
