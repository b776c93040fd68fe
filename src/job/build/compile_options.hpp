#pragma once

// Puts a `BuildSpec` over a file's own defaults.

#include "job/build/kernel_file.hpp"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cukload::job {

/// The other files to link, each once.
[[nodiscard]] std::vector<std::filesystem::path> links_of(const KernelFile& file, const BuildSpec& spec);

/// The options that compile the file, with the template instances that the launches name. The target is the spec's, or
/// else `gpu`, which is empty on a machine without one.
[[nodiscard]] CompileOptions compile_options(const KernelFile& file, const BuildSpec& spec,
                                             std::span<const LaunchSpec> launches, const std::string& gpu);

}  // namespace cukload::job
