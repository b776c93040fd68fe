#pragma once

#include <cukload/image.hpp>

#include "options/file_defaults.hpp"
#include "options/options.hpp"

namespace cukload::cli {

struct KernelChoice {
  const KernelInfo* kernel = nullptr;  ///< In the image.
  const Options* defaults = nullptr;   ///< What the file's comments say for that kernel.
};

/// The kernel that `-k` names, or the file's comment, or else the only one.
/// With several to choose from, throws `ambiguous` with a command to paste for each.
[[nodiscard]] KernelChoice choose_kernel(const Image& image, const Options& options, const FileDefaults& defaults);

}  // namespace cukload::cli
