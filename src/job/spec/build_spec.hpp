#pragma once

#include <cukload/compile.hpp>

#include "job/spec/formula.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukload::job {

/// How a file is to be compiled. What isn't given is taken from the file's defaults, or for a reference from the kernel
/// that it checks.
struct BuildSpec {
  CompileOptions compile{};  ///< The members below take the place of its own for the same things.
  std::optional<std::string> standard{};
  std::optional<CompilerChoice> compiler{};  ///< By default `automatic`.
  std::optional<Dialect> dialect{};
  std::optional<int> max_registers{};
  std::optional<Formula> register_cap{};  ///< In place of `max_registers`, where that follows a macro.
  std::vector<std::filesystem::path> links{};

  /// `compile`, with the standard, the compiler, the dialect and `max_registers` filled in.
  [[nodiscard]] CompileOptions options() const;
};

/// `base` with all that `changes` gives. Its targets, and its macros of the same name, replace those of `base`.
[[nodiscard]] BuildSpec with_changes(BuildSpec base, const BuildSpec& changes);

/// Whether both make the same code of one file.
[[nodiscard]] bool gives_same_code(const BuildSpec& one, const BuildSpec& other);

}  // namespace cukload::job
