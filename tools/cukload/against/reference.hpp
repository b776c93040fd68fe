#pragma once

// A kernel that `--against` names, ready to launch on the same inputs as another.

#include "against/inputs.hpp"
#include "against/request.hpp"
#include "run/prepare.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

struct ReferenceJob {
  ReferenceRequest request;
  std::string label;  ///< `[FILE:]KERNEL`.
  Build build;
  Job job;
  std::vector<BufferPair> pairs{};
  std::vector<std::string> inherited{};  ///< The options that it took over: "--grid 64".
};

/// One for each `--against` of `options`, which `checked` was prepared from. Each error names its reference.
[[nodiscard]] std::vector<ReferenceJob> prepare_references(const Prepared& checked, const Options& options,
                                                           const Compiler& compiler, const GpuStartup& startup,
                                                           const BuildObserver& on_built = {});

}  // namespace cukload::cli
