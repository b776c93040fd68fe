#pragma once

// What came of the references, in words and JSON.

#include "job/reference/reference_outputs.hpp"
#include "output/json.hpp"

#include <span>

namespace cukload::cli {

/// `verdicts` is shorter than `references` if some weren't launched.
void print_references(std::span<const job::ReferenceJob> references, std::span<const job::ReferenceVerdict> verdicts);
[[nodiscard]] Json references_json(std::span<const job::ReferenceJob> references,
                                   std::span<const job::ReferenceVerdict> verdicts);

/// Warns of each comparison that zeros would have passed, and throws `check_failed` unless every reference agrees.
void require_agreement(const job::Job& checked, std::span<const job::ReferenceJob> references,
                       std::span<const job::ReferenceVerdict> verdicts);

}  // namespace cukload::cli
