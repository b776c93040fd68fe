#pragma once

#include "compile/nvcc/installation.hpp"
#include "compile/source_compile.hpp"
#include "support/stop.hpp"

namespace cukload::detail {

/// As `compile_source`, but by nvcc, and with the host code left in. Adds the system's headers that it read to
/// `dependence`. Also throws `unavailable` if nvcc can't work with its host compiler.
[[nodiscard]] Product compile_with_nvcc(const Nvcc& nvcc, const SourceRequest& request, const Stop& stop,
                                        NvccDependence& dependence);

}  // namespace cukload::detail
