#pragma once

#include <cukload/compile.hpp>

#include <optional>
#include <string>

namespace cukload::job {

/// A GPU's architecture, such as "sm_90", from the compiler's cache. Asking the driver takes far longer than a cache
/// hit. The entry lapses when the boot, the driver or the visible devices change.
[[nodiscard]] std::optional<std::string> remembered_gpu_arch(const Compiler& compiler, int device);
void remember_gpu_arch(const Compiler& compiler, int device, const std::string& arch);

}  // namespace cukload::job
