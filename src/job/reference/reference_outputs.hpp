#pragma once

// A reference's results, and the comparison with them. `run`, `bench` and `tune` all use it.

#include "job/reference/reference.hpp"
#include "job/run/execution.hpp"

#include <map>
#include <optional>
#include <string>

namespace cukload::job {

struct ReferenceOutputs {
  std::string label{};
  std::vector<LaunchConfig> shapes{};
  JobResults results{};                           ///< The paired buffers, under the checked kernel's names.
  std::map<std::string, std::size_t> unpaired{};  ///< The lengths of changed buffers that have no pair.
  bool is_one_unnamed = false;  ///< A function returned one array, for whichever buffer is the output.
};

/// Throws as `Execution` does, naming the reference.
[[nodiscard]] ReferenceOutputs run_reference(const Device& device, const ReferenceJob& reference, const Job& checked,
                                             RunOptions options);

/// Throws `check_failed` if the pairing is unclear: two buffers of one name differ in length, or two unpaired buffers
/// have the same length.
[[nodiscard]] ReferenceVerdict compare_with_reference(const Job& checked, const JobResults& results,
                                                      const ReferenceOutputs& expected);

/// The error message for a verdict that has no checks.
[[nodiscard]] std::string nothing_compared(std::string_view label);

}  // namespace cukload::job
