#pragma once

// A plan in the making, and the steps that complete it. No buffer is generated until all of them have passed.

#include <cukload/error.hpp>

#include "job/plan/arguments/value.hpp"
#include "job/plan/plan.hpp"
#include "job/plan/problem_size.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

struct ArgumentSlot {
  ValueTarget target{};
  std::optional<ParsedValue> value{};
  ValueSource given = ValueSource::assumed;
  /// The text with its expressions. `value` is empty while they need an undecided name.
  std::optional<std::string> written{};
  std::string numbers{};             ///< `written` as it was last evaluated.
  bool uses_variables = false;       ///< `written` uses a parameter or the block.
  bool size_uses_variables = false;  ///< The buffer's size uses a parameter or the block.

  [[nodiscard]] bool stated() const noexcept { return value || written; }
};

/// A spec as read for one kernel, or the typed spec merged with the file's.
struct LaunchSettings {
  std::vector<ArgumentSlot> params{};
  std::vector<ArgumentSlot> buffers{};  ///< From `--buffer`.
  Dim3 grid{};
  Dim3 block{};
  std::optional<std::size_t> shared{};
  Dim3 cluster{};
  bool cooperative = false;
  bool dependent = false;
  std::optional<int> priority{};
  std::optional<int> carveout{};
  std::optional<std::uint64_t> seed{};
  const BufferSet* earlier_buffers = nullptr;  ///< Those of the job's earlier launches.
  LaunchSpec written{};                        ///< The spec itself, for its formulas and names.
};

struct PlanDraft {
  const KernelInfo* kernel = nullptr;
  LaunchHints hints{};
  LaunchSettings settings{};
  bool grid_typed = false;
  bool resized = false;  ///< A typed size differs from the file's.
  ProblemSize problem{};
  Plan plan{};
};

/// Reads a spec. To read the file's defaults, pass the typed settings as `overriding`, so that overridden data files
/// aren't opened.
[[nodiscard]] LaunchSettings read_spec(const KernelInfo& kernel, const LaunchSpec& spec,
                                       const LaunchSettings* overriding, const LaunchHints& hints = {});

/// Evaluates the slot's text into its value. Returns the undecided name that the text needs, or an empty string.
std::string read_slot(ArgumentSlot& slot, const NameTable& names, const std::filesystem::path& folder = {});

enum class OptionsToRead : std::uint8_t { all, those_with_variables };

/// Evaluates the options that take numbers, and returns as `read_slot` does.
std::string read_options(LaunchSettings& settings, const NameTable& names, OptionsToRead reading);

/// Takes each option that `typed` lacks from `by_file`.
void merge_written(LaunchSpec& typed, const LaunchSpec& by_file);

[[noreturn]] void fail_in_comment(const Error& error);

/// The names that expressions may use. A scalar that nobody gave is undecided.
[[nodiscard]] NameTable names_of(const LaunchSettings& settings);
[[nodiscard]] NameTable final_names(const PlanDraft& draft);

/// Evaluates again every expression that uses a parameter or the block. Returns a name that is still undecided, or an
/// empty string.
std::string evaluate_dependents(LaunchSettings& settings);

/// Assumes a value for each undecided name that an expression needs, and evaluates those expressions.
void assume_undecided_names(PlanDraft& draft);

[[nodiscard]] std::vector<ParameterFacts> facts_of(const LaunchSettings& settings);

/// Sets the draft's settings and problem. The file's sizes and grid follow any size that was typed.
void merge(PlanDraft& draft, LaunchSettings typed, LaunchSettings by_file);

/// Sets the draft's problem from its settings.
void update_problem_size(PlanDraft& draft);

/// Sets the plan's `config`. Without a length parameter, it also makes the problem as large as the launch.
void shape_launch(PlanDraft& draft);

/// Gives a value to one of the draft's parameters, ahead of the rest.
void assume_param(PlanDraft& draft, ArgumentSlot& slot);

/// Gives a value to every parameter that has none, and notes buffers that look too short.
void assume_missing(PlanDraft& draft);

}  // namespace cukload::job
