#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"
#include "source/preprocess/preprocessed.hpp"

namespace cukload::detail {

/// Compiles a source exactly as plain NVRTC would.
class AsWritten {
public:
  /// The request must outlive this object.
  explicit AsWritten(const SourceRequest& request);

  /// A quick test: whether the source isn't a host program, and it or one of its headers mentions `__CUDACC_RTC__`.
  [[nodiscard]] static bool may_be_for_nvrtc(const SourceTree& tree);
  /// Whether a conditional that NVRTC reaches tests `__CUDACC_RTC__`.
  [[nodiscard]] bool tests_for_nvrtc() const;

  /// Adds `-default-device` if a header has unannotated functions, as CuTe's do, but only for a source that mentions
  /// `__CUDACC_RTC__` and wasn't declared to be for NVRTC. Throws `CompileError`, or `not_found` for a bad template
  /// instance.
  [[nodiscard]] Artifact compile(const RunNvrtc& run) const;

private:
  [[nodiscard]] NvrtcJob job() const;

  const SourceRequest& request_;
  HostEnvironment host_;
  Preprocessed text_;
};

}  // namespace cukload::detail
