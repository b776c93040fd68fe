#pragma once

#include <cukload/image.hpp>

#include "options/file_defaults.hpp"
#include "options/options.hpp"
#include "setup/input_file.hpp"

namespace cukload::cli {

struct KernelChoice {
  const KernelInfo* kernel = nullptr;  ///< In the image.
  const Options* defaults = nullptr;   ///< What the file's comments say for that kernel.
};

/// Narrows a file of finished modules to the one that holds the kernel, for `gpu` if that isn't empty. Returns what
/// the kernel is called from then on. Throws as `choose_kernel` does.
[[nodiscard]] std::optional<std::string> choose_module(InputFile& input, const Options& options, std::string_view gpu);

/// The kernel that `name` gives, or the file's comment, or else the only one.
/// With several to choose from, throws `ambiguous` with a command to paste for each.
[[nodiscard]] KernelChoice choose_kernel(const Image& image, const std::optional<std::string>& name,
                                         const Options& options, const FileDefaults& defaults);

}  // namespace cukload::cli
