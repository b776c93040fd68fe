#pragma once

// A plan in the making, and the steps that complete it. No buffer is generated until all of them have passed.

#include "plan/plan.hpp"
#include "plan/problem.hpp"
#include "plan/value.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

struct Slot {
  Target target{};
  std::optional<Value> value{};
  Given given = Given::assumed;
};

/// What one request says, read against the kernel; or what two say together.
struct Settings {
  std::vector<Slot> params{};
  std::vector<Slot> buffers{};  ///< From `--buffer`.
  Dim3 grid{};
  Dim3 block{};
  std::optional<std::size_t> shared{};
  Dim3 cluster{};
  bool cooperative = false;
  bool dependent = false;
  std::optional<int> priority{};
  std::optional<int> carveout{};
  std::optional<std::uint64_t> seed{};
};

struct Draft {
  const KernelInfo* kernel = nullptr;
  Hints hints{};
  Settings settings{};
  bool grid_typed = false;
  Problem problem{};
  Plan plan{};
};

/// Reads a request. `overriding` is given for the file's: a data file whose place it takes isn't opened.
[[nodiscard]] Settings read_request(const KernelInfo& kernel, const Request& request, const Settings* overriding);

[[nodiscard]] std::vector<Fact> facts_of(const Settings& settings);

/// Sets the draft's settings and problem. The file's sizes and grid follow any size that was typed.
void merge(Draft& draft, Settings typed, Settings by_file);

/// Sets the plan's `config`. Without a length parameter, it also makes the problem as large as the launch.
void shape_launch(Draft& draft);

/// Gives a value to every parameter that has none, and notes buffers that look too short.
void assume_missing(Draft& draft);

}  // namespace cukload::cli
