#pragma once

#include "compile/nvrtc/nvrtc.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The part of a source that a precompiled header can replace: the leading directives, up to the last `#include` among
/// them and any `#endif` that encloses it. Empty if the source doesn't begin with includes.
[[nodiscard]] std::string_view leading_includes(std::string_view code);

/// A digest of everything in `job` that affects its leading includes. NVRTC itself would accept a stale precompiled
/// header after an in-memory header has changed. Nothing if the job can't use a precompiled header.
[[nodiscard]] std::optional<std::string> prefix_digest(const NvrtcJob& job);

}  // namespace cukload::detail
