#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"
#include "source/device_source.hpp"

namespace cukload::detail {

/// NVRTC could compile the source, but isn't known to give it nvcc's meaning.
class MayDifferFromNvcc : public CompileError {
public:
  using CompileError::CompileError;
};

/// What NVRTC isn't known to treat as nvcc does, in the source or its options, each as an error.
[[nodiscard]] std::vector<std::string> differences_from_nvcc(const SourceRequest& request, const DeviceSource& source);

/// Compiles with NVRTC, to what the source means under nvcc. Unless `may_edit`, a failure leads to no edit.
/// Throws `MayDifferFromNvcc`, any other `CompileError` for wrong code, and `not_found` for a bad template instance.
[[nodiscard]] Artifact compile_like_nvcc(const SourceRequest& request, DeviceSource& source, const RunNvrtc& run,
                                         bool may_edit);

}  // namespace cukload::detail
