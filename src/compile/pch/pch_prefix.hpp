#pragma once

#include "compile/nvrtc/nvrtc.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The start of a source that a precompiled header can stand for: its leading directives, as far as the last
/// `#include` among them and the `#endif`s that close around that. Empty if there is none.
[[nodiscard]] std::string_view leading_includes(std::string_view code);

/// A digest of all in `job` that decides what compiling its leading includes gives. NVRTC itself would take a
/// precompiled header after an in-memory header has changed. Nothing if the job can't have one.
[[nodiscard]] std::optional<std::string> prefix_digest(const NvrtcJob& job);

}  // namespace cukload::detail
