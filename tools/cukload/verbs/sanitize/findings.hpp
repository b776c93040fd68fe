#pragma once

#include "job/job.hpp"
#include "verbs/sanitize/sanitizer_log.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

/// One bug, however many threads met it.
struct SanitizerFinding {
  std::string tool{};
  std::string what{};  ///< "a read outside x".
  std::optional<std::string> buffer{};
  std::vector<LoggedPlace> places{};  ///< The user's line, or for a race the line of each access.
  std::string kernel{};               ///< With its step, if the job has several and only one fits.
  std::string example{};              ///< What one thread did.
  std::uint64_t reports = 0;
};

/// Groups the errors by kind, line and buffer. `addresses` has one for each of the job's buffers.
[[nodiscard]] std::vector<SanitizerFinding> findings_in(std::span<const LoggedError> errors, const std::string& tool,
                                                        const job::Job& job, std::span<const std::uint64_t> addresses);

}  // namespace cukload::cli
