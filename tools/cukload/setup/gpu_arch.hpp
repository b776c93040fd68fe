#pragma once

#include <cukload/compile.hpp>

#include "options/options.hpp"

#include <string>

namespace cukload::cli {

/// The architecture to compile for, such as "sm_90", in a verb that launches nothing. Empty if the options
/// name a target, or the machine has no GPU. Starting the driver takes far longer than a cache hit, so the
/// answer is kept in the compiler's cache for as long as nothing that could change it does.
[[nodiscard]] std::string gpu_arch(const Compiler& compiler, const Options& options);

}  // namespace cukload::cli
