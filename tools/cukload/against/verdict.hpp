#pragma once

// Running references, and what came of it.

#include "against/reference.hpp"
#include "check/check.hpp"
#include "output/json.hpp"
#include "run/execution.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

struct Verdict {
  std::optional<LaunchConfig> shape{};
  std::vector<Check> checks{};          ///< One for each pair of buffers that either kernel changed.
  std::vector<std::string> unpaired{};  ///< Buffers that one changed and the other doesn't have.
};

/// Launches the reference, and compares its results with `outcome`. Throws as `execute` does.
[[nodiscard]] Verdict judge(const Device& device, const ReferenceJob& reference, const Job& checked,
                            const Outcome& outcome, const Options& options);

/// `verdicts` is shorter than `references` if some weren't launched.
void print_references(std::span<const ReferenceJob> references, std::span<const Verdict> verdicts);
[[nodiscard]] Json references_json(std::span<const ReferenceJob> references, std::span<const Verdict> verdicts);

/// Warns of each comparison that proves nothing, and throws `check_failed` if any reference disagreed.
void require_agreement(const Job& checked, std::span<const ReferenceJob> references, std::span<const Verdict> verdicts);

}  // namespace cukload::cli
