#pragma once

#include "attach/journal_format.hpp"
#include "attach/shared_state.hpp"

#include <string>
#include <string_view>

namespace cukload::attach {

/// Reads the environment. False if the command didn't start this process.
[[nodiscard]] bool open_journal();
void close_journal();

/// Appends an entry in one write. No descriptor is kept, since a program may close or reuse any.
void write_entry(JournalEntry entry);

/// The path of a file in the command's folder.
[[nodiscard]] std::string in_folder(std::string_view name);
/// The path of this process's `LaunchCounts`.
[[nodiscard]] std::string own_counts_file();
[[nodiscard]] bool is_capturing() noexcept;
[[nodiscard]] SharedState& shared_state() noexcept;

/// Empty if the file can't be read.
[[nodiscard]] std::string file_text(const std::string& path);
/// Empty if the link can't be read.
[[nodiscard]] std::string link_target(const std::string& link);
[[nodiscard]] std::string own_program_file();

/// Writes this process's first entry.
void announce_process(std::int64_t began_ns);
/// Gives a forked process an entry of its own, which begins no later than that.
void announce_if_forked(std::int64_t latest_ns);

}  // namespace cukload::attach
