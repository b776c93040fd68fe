#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"

#include <string_view>

namespace cukload::detail {

/// Compiles a source with the compiler that it was written for, as far as the options allow. The artifact records which
/// compiler was chosen, and why. Throws `CompileError`, `not_found` for a bad template instance, and the errors of
/// `compile_with_nvcc`.
[[nodiscard]] Artifact compile_source(const SourceRequest& request, const RunNvrtc& run);

/// Whether a source failed only because it launches kernels or calls the device runtime, and so must be linked.
[[nodiscard]] bool needs_device_runtime(std::string_view log) noexcept;

}  // namespace cukload::detail
