#pragma once

#include <cukload/compile.hpp>

#include "options/options.hpp"

#include <optional>
#include <string>

namespace cukload::cli {

/// The architecture to compile for, such as "sm_90", in a verb that launches nothing. Empty if the options
/// name a target, or the machine has no GPU. Starting the driver takes far longer than a cache hit, so the
/// answer is kept in the compiler's cache for as long as nothing that could change it does.
[[nodiscard]] std::string gpu_arch(const Compiler& compiler, const Options& options);

/// That kept answer, and how to keep one.
[[nodiscard]] std::optional<std::string> remembered_gpu_arch(const Compiler& compiler, int device);
void remember_gpu_arch(const Compiler& compiler, int device, const std::string& arch);

}  // namespace cukload::cli
