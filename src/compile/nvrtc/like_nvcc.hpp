#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"
#include "source/device_source.hpp"

namespace cukload::detail {

/// NVRTC could compile the source, but isn't known to give it nvcc's meaning.
class MayDifferFromNvcc : public CompileError {
public:
  using CompileError::CompileError;
};

/// An error for each part of the source or its options that NVRTC isn't known to treat as nvcc does.
[[nodiscard]] std::vector<std::string> differences_from_nvcc(const SourceRequest& request, const DeviceSource& source);

/// Compiles with NVRTC, giving the source the meaning that it has under nvcc. With `may_edit`, a failed compile may be
/// retried with more code left out. Throws `MayDifferFromNvcc`, another `CompileError` for wrong code, or `not_found`
/// for a bad template instance.
[[nodiscard]] Artifact compile_like_nvcc(const SourceRequest& request, DeviceSource& source, const RunNvrtc& run,
                                         bool may_edit);

}  // namespace cukload::detail
