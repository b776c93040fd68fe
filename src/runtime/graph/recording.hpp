#pragma once

// What the rest of the runtime tells a `Graph::record` that is under way. Each needs the context current.

#include <cukload/detail/argument.hpp>
#include <cukload/launch.hpp>

#include "runtime/context.hpp"

#include <memory>
#include <span>

namespace cukload::detail {

class KernelState;

/// Call it right after a launch, if `recordings().any()`. It does nothing unless that stream is being recorded.
/// `pointers` are to each parameter's bytes.
void note_recorded_launch(KernelState& kernel, const LaunchConfig& shape, std::span<const Argument> arguments,
                          const void* const* pointers);

/// If `stream` is being recorded by cukload, the graph will keep `owner` alive, and the result is true.
/// It takes no lock and calls nothing while the context has no recording.
bool keep_if_recording(Context& context, CUstream stream, const std::shared_ptr<const void>& owner);

/// Whether work on `stream` is being captured, by cukload or by the application.
[[nodiscard]] bool is_capturing(Context& context, CUstream stream);

}  // namespace cukload::detail
