#pragma once

#include <cukload/error.hpp>

#include "compile/nvcc/installation.hpp"
#include "compile/source_compile.hpp"
#include "support/stop.hpp"

#include <map>
#include <string>

namespace cukload::detail {

/// Gives each source of one build to the compiler that `CompileOptions::compiler` calls for.
class CompilerChooser {
public:
  explicit CompilerChooser(const Stop& stop) noexcept : stop_(stop) {}

  /// Throws what `compile_source` or `compile_with_nvcc` does. Adds to `dependence` if nvcc was wanted.
  [[nodiscard]] Product compile(const SourceRequest& request, const RunNvrtc& run, NvccDependence& dependence);

private:
  [[nodiscard]] Product after_risks(const SourceRequest& request, Product risky, NvccDependence& dependence);
  /// Call it while `error` is being handled. `device_code` is what NVRTC was given.
  [[nodiscard]] Product after_error(const SourceRequest& request, const CompileError& error,
                                    std::string_view device_code, NvccDependence& dependence);

  const Stop& stop_;
  /// The note for each source that only nvcc can read, so that a retry for another target or linkage skips NVRTC.
  std::map<const Unit*, std::string> beyond_nvrtc_;
};

}  // namespace cukload::detail
