#pragma once

#include "compile/nvrtc/nvrtc_compile.hpp"
#include "source/preprocess/preprocessed.hpp"

namespace cukload::detail {

/// A source as bare NVRTC sees it.
class AsWritten {
public:
  /// The request must outlive it.
  explicit AsWritten(const SourceRequest& request);

  /// Whether the source has no host program, and it or one of its own headers spells `__CUDACC_RTC__`. It is quick.
  [[nodiscard]] static bool may_be_for_nvrtc(const SourceTree& tree);
  /// Whether a conditional that NVRTC gets to tests that macro.
  [[nodiscard]] bool tests_for_nvrtc() const;

  /// Where the source wasn't declared to be for NVRTC but spells that macro, a header that leaves its functions
  /// unannotated gets `-default-device`, as CuTe's need.
  /// Throws `CompileError`, or `not_found` for a bad template instance.
  [[nodiscard]] Artifact compile(const RunNvrtc& run) const;

private:
  [[nodiscard]] NvrtcJob job() const;

  const SourceRequest& request_;
  HostEnvironment host_;
  Preprocessed text_;
};

}  // namespace cukload::detail
