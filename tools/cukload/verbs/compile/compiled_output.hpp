#pragma once

#include <cukload/compile.hpp>

#include "job/build/kernel_file.hpp"
#include "verbs/compile/destinations.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// What `compile` has made of one input, image or object alike.
struct CompiledOutput {
  std::string bytes{};
  std::vector<std::string> targets{};
  std::vector<std::string> warnings{};
  /// `origin.files` lists every file that was read, each once, with the input first.
  Origin origin{};
  Costs costs{};
};

/// Puts the input first among the files, and keeps each once.
[[nodiscard]] Origin with_input(Origin origin, const job::KernelFile& file);

/// The options changed so that they make `format`.
[[nodiscard]] CompileOptions for_format(CompileOptions options, OutputFormat format);

/// Throws `wrong_target` if `options` name a target that prebuilt code lacks, since the compiler returns such code
/// unchanged.
[[nodiscard]] CompiledOutput image_output(const job::KernelFile& file, const CompileOptions& options,
                                          const Image& image);

/// Compiles source, and stops before linking.
[[nodiscard]] CompiledOutput object_output(const Compiler& compiler, const job::KernelFile& file,
                                           CompileOptions options);

}  // namespace cukload::cli
