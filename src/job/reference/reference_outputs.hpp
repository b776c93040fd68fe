#pragma once

// The results that a kernel's must agree with, and the comparison. `run`, `bench` and `tune` all judge by it.

#include "job/reference/reference.hpp"
#include "job/run/execution.hpp"

#include <map>
#include <optional>
#include <string>

namespace cukload::job {

struct ReferenceOutputs {
  std::string label{};
  std::optional<LaunchConfig> shape{};
  JobResults results{};  ///< The buffers that the checked kernel has too, under its names for them.
  std::map<std::string, std::size_t> unpaired{};  ///< The others that were changed, with their lengths.
};

/// Throws as `Execution` does, naming the reference.
[[nodiscard]] ReferenceOutputs run_reference(const Device& device, const ReferenceJob& reference, const Job& checked,
                                             RunOptions options);

/// Throws `check_failed` where it can't tell what goes with what: for two of one name and different lengths, or two
/// of one length that are both left over.
[[nodiscard]] ReferenceVerdict compare_with_reference(const Job& checked, const JobResults& results,
                                                      const ReferenceOutputs& expected);

/// Why a verdict with no checks is no agreement.
[[nodiscard]] std::string nothing_compared(std::string_view label);

}  // namespace cukload::job
