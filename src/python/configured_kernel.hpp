#pragma once

// The result of `kernel[...]`. One is made for each launch, so it is a plain Python type: a class of nanobind's would
// cost as much as all the checks of a call.

#include "python/dispatch.hpp"

namespace cukload::python {

void bind_configured_kernel(nb::module_& module);

/// `kernel` holds a `Dispatch`.
[[nodiscard]] nb::object configured_kernel(nb::handle kernel, LaunchRequest request);

}  // namespace cukload::python
