#pragma once

// Uses of the library and the command that between them make every driver call.

#include <cukload/cukload.hpp>

#include "harness/command/outcome.hpp"

#include <deque>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::test {

/// What a scenario works with.
struct Trial {
  /// Memory to pin. It outlasts the context, since a range that couldn't be unpinned can't be pinned again.
  std::deque<std::vector<int>>* host_memory = nullptr;
  Device gpu{};
  /// Given the error of a step, which is then tried again on the same objects. Without it, the error ends the scenario.
  std::function<void(const Error&)> before_retry{};

  /// A part of a scenario that can be repeated. Gives what `work` gives.
  template <class Work>
  auto step(const Work& work) const {  // NOLINT(modernize-use-nodiscard): most steps give nothing.
    try {
      return work();
    } catch (const Error& error) {
      if (!before_retry) throw;
      before_retry(error);
      return work();
    }
  }
};

struct Scenario {
  std::string_view name;
  /// Checks its own results.
  void (*run)(const Trial&);
};

[[nodiscard]] std::span<const Scenario> scenarios();

/// `put(int* out, int value)`, `idle()` and `allocates(void** out)`, with a global `int status`.
[[nodiscard]] const Image& scenario_kernels();
/// Resets the stand-in, and has it run `put`.
void reset_stand_in();

[[nodiscard]] std::vector<Words> command_scenarios();

struct CommandOutcome : Outcome {
  std::vector<std::string> entry_points{};  ///< In the order called.
};

/// Runs the command on the stand-in. A setting is one of its variables without the prefix: "VERSION=12040".
[[nodiscard]] CommandOutcome run_on_stand_in(const Words& words, const Words& settings = {});

}  // namespace cukload::test
