#pragma once

#include <cukload/compile.hpp>

#include "options/options.hpp"
#include "setup/gpu_startup.hpp"

namespace cukload::cli {

/// With `--tuned`, `options` with the winner that `tune` stored for this source, problem and GPU, which it names on
/// standard error. Throws `not_found` if there is none. Without `--tuned`, `options` as they are.
[[nodiscard]] Options with_tuned(const Options& options, const Compiler& compiler, const GpuStartup& startup);

}  // namespace cukload::cli
