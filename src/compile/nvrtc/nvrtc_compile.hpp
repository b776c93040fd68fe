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

using RunNvrtc = std::function<NvrtcResult(NvrtcJob)>;

/// Attempts at one source with NVRTC, which also ask for its instances and types; and the product of the one that
/// works.
class NvrtcCompile {
public:
  /// Every argument must outlive it.
  NvrtcCompile(const SourceRequest& request, const Declarations& declared, const RunNvrtc& run);

  [[nodiscard]] NvrtcResult attempt(NvrtcJob job);
  /// Asks for no types from now on. False if none were asked for.
  bool drop_probe();

  /// From the last attempt, which must have succeeded. Throws `CompileError` if its warnings count as errors.
  [[nodiscard]] Artifact artifact(NvrtcResult result, std::vector<std::string> warnings) const;
  /// Throws `CompileError`, or `not_found` if only an instance's name is at fault.
  [[noreturn]] void fail_with(std::vector<std::string> diagnostics) const;

private:
  [[nodiscard]] NvrtcResult run(bool to_ptx, const TypeProbe& probe) const;
  [[nodiscard]] std::vector<TypeAnswer> answers(const TypeProbe& probe, const NvrtcResult& result) const;
  void probe_untyped_kernels(ImageState image, SourceFacts& facts) const;

  const SourceRequest& request_;
  const Declarations& declared_;
  const RunNvrtc& run_;
  std::vector<std::string> instances_;
  TypeProbe probe_;
  NvrtcJob job_;
};

}  // namespace cukload::detail
