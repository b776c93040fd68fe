#pragma once

#include "compile/cache/cache.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "support/os/tracked_files.hpp"

namespace cukload::detail {

/// Every header in the toolkit's folders that NVRTC may read or look for in a job. NVRTC doesn't report which headers
/// it read, so every branch of a conditional is followed. One include can reach a thousand files, so the result is
/// cached too.
[[nodiscard]] TrackedFiles toolkit_headers_of(const NvrtcJob& job, const Toolkit& toolkit, Cache& cache);

}  // namespace cukload::detail
