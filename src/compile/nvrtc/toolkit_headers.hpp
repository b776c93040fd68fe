#pragma once

#include "compile/cache/cache.hpp"
#include "compile/nvrtc/nvrtc.hpp"
#include "support/os/tracked_files.hpp"

namespace cukload::detail {

/// Every header in the toolkit's folders that NVRTC may read or look for in a job. NVRTC doesn't tell which it did,
/// so conditionals are ignored. One include can reach a thousand files, so the answer is cached itself.
[[nodiscard]] TrackedFiles toolkit_headers_of(const NvrtcJob& job, const Toolkit& toolkit, Cache& cache);

}  // namespace cukload::detail
