#pragma once

#include "attach/journal_format.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// What one process wrote. A process that executes another program before it uses CUDA stays one process.
struct ProcessJournal {
  std::int32_t pid = 0;
  std::optional<std::size_t> parent{};  ///< An index into the same list.
  std::string program{};
  std::vector<std::string> command{};
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns{};  ///< Unknown if it was killed, or is still running.
  std::vector<attach::JournalEntry> entries{};
  std::vector<attach::LaunchCounts> counts{};
};

/// The processes in the order in which they began. An entry that a full disk cut short ends the journal.
[[nodiscard]] std::vector<ProcessJournal> read_journal(const std::filesystem::path& folder);

/// "at::native::fill<float>" for its symbol: the demangled name without its parameters.
[[nodiscard]] std::string readable_kernel(const std::string& symbol);

}  // namespace cukload::job
