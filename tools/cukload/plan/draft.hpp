#pragma once

// A plan in the making, and the steps that complete it. No buffer is generated until all of them have passed.

#include <cukload/error.hpp>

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
  std::optional<std::string> written{};  ///< With its expressions. It has no value while they wait for a name.
  std::string numbers{};                 ///< What they last came to.
  bool follows = false;                  ///< They use a parameter or the block.
  bool size_follows = false;             ///< So does its buffer's size.

  [[nodiscard]] bool stated() const noexcept { return value || written; }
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
  Request written{};  ///< For its options and names.
};

struct Draft {
  const KernelInfo* kernel = nullptr;
  Hints hints{};
  Settings settings{};
  bool grid_typed = false;
  bool resized = false;  ///< A typed size differs from the file's.
  Problem problem{};
  Plan plan{};
};

/// Reads a request. `overriding` is given for the file's: a data file whose place it takes isn't opened.
[[nodiscard]] Settings read_request(const KernelInfo& kernel, const Request& request, const Settings* overriding,
                                    const Hints& hints = {});

/// Sets the slot's value from what was written. Returns the name that it has to wait for, if there is one.
std::string read_slot(Slot& slot, const Names& names, const std::filesystem::path& folder = {});

enum class Reading : std::uint8_t { all, those_that_follow };

/// Likewise for the options that take numbers.
std::string read_options(Settings& settings, const Names& names, Reading reading);

/// Takes each option that `typed` lacks from `by_file`.
void merge_written(Request& typed, const Request& by_file);

[[noreturn]] void fail_in_comment(const Error& error);

/// What expressions may use. A scalar that nobody gave is undecided.
[[nodiscard]] Names names_of(const Settings& settings);
[[nodiscard]] Names final_names(const Draft& draft);

/// Works out again whatever uses a parameter or the block. Returns a name that is still waited for, if there is one.
std::string follow_names(Settings& settings);

/// Assumes whatever expressions are waiting for, and works them out.
void settle_names(Draft& draft);

[[nodiscard]] std::vector<Fact> facts_of(const Settings& settings);

/// Sets the draft's settings and problem. The file's sizes and grid follow any size that was typed.
void merge(Draft& draft, Settings typed, Settings by_file);

/// Sets the draft's problem from its settings.
void measure_draft(Draft& draft);

/// Sets the plan's `config`. Without a length parameter, it also makes the problem as large as the launch.
void shape_launch(Draft& draft);

/// Gives a value to one of the draft's parameters, ahead of the rest.
void assume_param(Draft& draft, Slot& slot);

/// Gives a value to every parameter that has none, and notes buffers that look too short.
void assume_missing(Draft& draft);

}  // namespace cukload::cli
