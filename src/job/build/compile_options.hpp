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

/// The options that compile the file for these launches, with the templates' instances that they name. They are for
/// `gpu`, which is empty where there is none, unless the spec names a target.
[[nodiscard]] CompileOptions compile_options(const KernelFile& file, const BuildSpec& spec,
                                             std::span<const LaunchSpec> launches, const std::string& gpu);

}  // namespace cukload::job
