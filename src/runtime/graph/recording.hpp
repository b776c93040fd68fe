#pragma once

// How the rest of the runtime reports work to a `Graph::record` that is under way. Each function needs the context to
// be current.

#include <cukload/detail/argument.hpp>
#include <cukload/launch.hpp>

#include "runtime/context.hpp"

#include <memory>
#include <span>

namespace cukload::detail {

class KernelState;

/// Call this right after a launch, if `recordings().any()`. Does nothing unless the launch's stream is being recorded.
/// `pointers` point to each parameter's bytes.
void note_recorded_launch(KernelState& kernel, const LaunchConfig& shape, std::span<const Argument> arguments,
                          const void* const* pointers);

/// If cukload is recording `stream`, makes the graph keep `owner` alive and returns true. While the context has no
/// recording, takes no lock and makes no driver call.
bool keep_if_recording(Context& context, CUstream stream, const std::shared_ptr<const void>& owner);

/// Whether work on `stream` is being captured, by cukload or by the application.
[[nodiscard]] bool is_capturing(Context& context, CUstream stream);

}  // namespace cukload::detail
