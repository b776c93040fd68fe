#pragma once

#include "attach/capture_protocol.hpp"
#include "attach/launches.hpp"

#include <string>

namespace cukload::attach {

/// Sets the launch's shape and attributes. `function` is its `CUfunction`.
void read_shape(const HookedCall& call, LaunchCall kind, MachineWord function, HeldLaunch& into);

/// The bytes of one parameter, whether the call has an array of pointers or one packed buffer. Empty if it has neither.
[[nodiscard]] std::string read_argument(const HookedCall& call, LaunchCall kind, const CaptureRequest& request);

}  // namespace cukload::attach
