#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"

#include <string_view>

namespace cukload::detail {

/// Gives a source to the compiler that it was written for, as far as the options allow. The product says which that
/// was, and why. Throws `CompileError`, `not_found` for a bad template instance, or what nvcc's trouble calls for.
[[nodiscard]] Artifact compile_source(const SourceRequest& request, const RunNvrtc& run);

/// Whether a source failed only because it launches kernels or calls the device runtime, and so must be linked.
[[nodiscard]] bool needs_device_runtime(std::string_view log) noexcept;

}  // namespace cukload::detail
