#pragma once

#include "compile/workers/channel.hpp"
#include "job/capture/capture.hpp"

#include <string>

namespace cukload::job {

/// Saves the launch that a process holds at the other end of `channel`, which has just been told `take`. Throws, with
/// the cause, if the launch can't be replayed faithfully.
[[nodiscard]] Capture take_capture(const detail::Channel& channel, const std::string& symbol);

}  // namespace cukload::job
