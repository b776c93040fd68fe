#pragma once

#include "job/spec/argument.hpp"
#include "job/spec/formula.hpp"
#include "job/values/expression.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// One launch as the user describes it. The planner fills in missing parts from the file's defaults or an earlier
/// launch, and assumes the rest.
struct LaunchSpec {
  std::optional<std::string> kernel{};  ///< A plain, qualified or mangled name, or a template's instance.
  std::vector<ArgumentSpec> arguments{};
  std::vector<ArgumentSpec> buffers{};  ///< Extra buffers, for `@NAME` to point into.
  std::vector<ArgumentSpec> globals{};  ///< Values for `__device__` and `__constant__` variables.
  std::optional<Formula> grid{};
  std::optional<Formula> block{};
  std::optional<Formula> shared{};
  std::optional<Formula> cluster{};
  bool cooperative = false;
  bool dependent = false;
  std::optional<Formula> priority{};
  std::optional<Formula> carveout{};
  std::optional<Formula> seed{};
  bool warm_up = false;
  /// The folder that relative paths start from: the source file's for its defaults, and empty for the current folder.
  std::filesystem::path folder{};
  /// Names that expressions may use, besides the parameters and the build's macros.
  NameTable names{};
  /// For a later launch, the kernel's file if that isn't the job's. It is a key of `JobSpec::other_files`.
  std::optional<std::string> file{};
};

}  // namespace cukload::job
