#pragma once

#include <cukload/error.hpp>

#include "compile/artifact.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "compile/signatures/type_probe.hpp"
#include "compile/source_request.hpp"

#include <functional>
#include <string>
#include <vector>

namespace cukload::detail {

using RunNvrtc = std::function<NvrtcResult(NvrtcJob&)>;

/// Compiles one source with NVRTC, in one or more attempts. Each attempt also asks for the template instances, and
/// probes the parameters' types.
class NvrtcCompile {
public:
  /// Every argument must outlive this object.
  NvrtcCompile(const SourceRequest& request, const Declarations& declared, const RunNvrtc& run);

  [[nodiscard]] NvrtcResult attempt(NvrtcJob job);
  /// Omits the type probe from later attempts. False if there was no probe.
  bool drop_probe();

  /// The artifact of the last attempt, which must have succeeded. Throws `CompileError` if warnings count as errors.
  [[nodiscard]] Artifact artifact(NvrtcResult result, std::vector<std::string> warnings);
  /// Throws `CompileError`, or `not_found` if only an instance's name is at fault.
  [[noreturn]] void fail_with(std::vector<std::string> diagnostics) const;

private:
  [[nodiscard]] NvrtcResult run(bool to_ptx, const TypeProbe& probe);
  [[nodiscard]] std::vector<TypeAnswer> answers(const TypeProbe& probe, const NvrtcResult& result) const;
  void probe_untyped_kernels(ImageState image, SourceFacts& facts);

  const SourceRequest& request_;
  const Declarations& declared_;
  const RunNvrtc& run_;
  std::vector<std::string> instances_;
  TypeProbe probe_;
  NvrtcJob job_;
  bool has_failed_ = false;
};

}  // namespace cukload::detail
