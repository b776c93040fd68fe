#pragma once

// The results that a kernel's must agree with, and the comparison. `run`, `bench` and `tune` all judge by it.

#include "against/reference.hpp"
#include "run/execution.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace cukload::cli {

struct Yardstick {
  std::string label{};
  std::optional<LaunchConfig> shape{};
  Results results{};  ///< The buffers that the checked kernel has too, under its names for them.
  std::map<std::string, std::size_t> unpaired{};  ///< The others that were changed, with their lengths.
};

/// Throws as `Execution` does, naming the reference.
[[nodiscard]] Yardstick run_reference(const Device& device, const ReferenceJob& reference, const Job& checked,
                                      ExecutionOptions options);

struct Verdict {
  std::optional<LaunchConfig> shape{};  ///< The reference's.
  std::vector<Check> checks{};          ///< One for each buffer and global that both have and either changed.
  std::vector<std::string> unpaired{};  ///< Those that one changed and the other doesn't have.

  [[nodiscard]] bool agrees() const;
};

/// Throws `check_failed` where it can't tell what goes with what: for two of one name and different lengths, or two
/// of one length that are both left over.
[[nodiscard]] Verdict judge(const Job& checked, const Results& results, const Yardstick& yardstick);

/// Why a verdict with no checks is no agreement.
[[nodiscard]] std::string nothing_compared(std::string_view label);

}  // namespace cukload::cli
