#pragma once

#include "compile/nvrtc/nvrtc.hpp"
#include "compile/source_request.hpp"

namespace cukload::detail {

/// Whether `--minimal` leaves the job's code as it is, if the job compiles with that option at all. The option saves
/// time by leaving textures, surfaces and the runtime's types and macros undeclared. That could silently change a
/// source that tests for any of them, so the source must mention none.
[[nodiscard]] bool is_same_when_minimal(const NvrtcJob& job, const SourceRequest& request);

}  // namespace cukload::detail
