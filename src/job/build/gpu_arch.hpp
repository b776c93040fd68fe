#pragma once

#include <cukload/compile.hpp>

#include <optional>
#include <string>

namespace cukload::job {

/// A GPU's architecture, such as "sm_90". Starting the driver takes far longer than a cache hit, so the answer is kept
/// in the compiler's cache for as long as nothing that could change it does.
[[nodiscard]] std::optional<std::string> remembered_gpu_arch(const Compiler& compiler, int device);
void remember_gpu_arch(const Compiler& compiler, int device, const std::string& arch);

}  // namespace cukload::job
