#pragma once

#include "compile/artifact.hpp"
#include "compile/nvcc/installation.hpp"
#include "compile/source_request.hpp"
#include "source/device_source.hpp"

namespace cukload::detail {

/// Compiles the user's unedited text, host code included. `source` supplies only the declarations. Throws
/// `CompileError` for wrong code, `not_found` for a bad template instance, `unavailable` if nvcc can't work with its
/// host compiler, and `compiler_crashed` for any other failure.
[[nodiscard]] Artifact compile_with_nvcc(const Nvcc& nvcc, const SourceRequest& request, const DeviceSource& source);

}  // namespace cukload::detail
