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
  CompileOptions compile{};  ///< The members below override its fields of the same name.
  std::optional<std::string> standard{};
  std::optional<CompilerChoice> compiler{};  ///< By default `automatic`.
  std::optional<Dialect> dialect{};
  std::optional<int> max_registers{};
  std::optional<Formula> register_cap{};  ///< A formula for `max_registers`, which may use macros.
  std::vector<std::filesystem::path> links{};

  /// `compile`, with the standard, the compiler, the dialect and `max_registers` filled in.
  [[nodiscard]] CompileOptions options() const;
};

/// Applies `changes` to `base`. Targets, and macros of the same name, are replaced; other lists are appended to.
[[nodiscard]] BuildSpec with_changes(BuildSpec base, const BuildSpec& changes);

/// Whether the two specs compile a file to the same code.
[[nodiscard]] bool gives_same_code(const BuildSpec& one, const BuildSpec& other);

}  // namespace cukload::job
