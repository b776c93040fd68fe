#pragma once

#include "output/json.hpp"
#include "verbs/sanitize/sanitizer.hpp"

#include <span>
#include <string>

namespace cukload::cli {

/// Indented lines for each finding, with the source that it is about.
[[nodiscard]] std::string findings_text(std::span<const SanitizerFinding> findings);
/// Prints nothing if no tool has run.
void print_sanitizer_report(const SanitizerReport& report);
[[nodiscard]] Json sanitizer_json(const SanitizerReport& report);

/// Throws `check_failed`.
void require_no_findings(const SanitizerReport& report);

}  // namespace cukload::cli
