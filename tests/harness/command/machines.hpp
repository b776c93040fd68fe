#pragma once

// The two machines that these tests run the command on, whatever GPU the real one has.

#include "harness/command/outcome.hpp"

#include <string>
#include <vector>

namespace cukload::test {

/// Runs the command with no driver, or with a driver that shows no GPU.
[[nodiscard]] Outcome without_gpu(const Words& words, const Words& environment = {});

struct StandInOutcome : Outcome {
  /// A line for each launch, as stand_in.hpp describes.
  std::vector<std::string> launches{};
};

/// Runs the command on the stand-in, with an empty cache. A setting is a variable without its prefix: "FAULT=719".
[[nodiscard]] StandInOutcome on_stand_in(const Words& words, const Words& settings = {}, const Words& environment = {});

/// Runs a line in the shell on the stand-in, as if it were pasted, with the built command on `PATH`.
[[nodiscard]] StandInOutcome pasted_on_stand_in(const std::string& line);

}  // namespace cukload::test
