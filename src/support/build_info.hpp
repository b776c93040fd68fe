#pragma once

#include <string_view>

namespace cukload::detail {

/// cukload's own version: "0.1.0".
[[nodiscard]] std::string_view version() noexcept;

/// A digest of the library's sources. What one build stores or sends, only that build reads.
[[nodiscard]] std::string_view build_id() noexcept;

/// The folder of the toolkit that cukload was built against.
[[nodiscard]] std::string_view build_toolkit() noexcept;

}  // namespace cukload::detail
