#pragma once

// The process's side of a capture.

#include "attach/launches.hpp"

namespace cukload::attach {

/// Offers the launch to the command, and serves its requests if it takes it. Either way, the launch is made once.
/// `kernel` is null if it isn't known.
int launch_or_hold(const HookedCall& call, LaunchCall kind, MachineWord handle, SeenKernel* kernel);

int on_begin_recording(const HookedCall& call);
int on_end_recording(const HookedCall& call);
int on_texture(const HookedCall& call);

}  // namespace cukload::attach
