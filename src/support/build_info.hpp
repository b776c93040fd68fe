#pragma once

#include <string_view>

namespace cukload::detail {

/// cukload's own version: "0.1.0".
[[nodiscard]] std::string_view version() noexcept;

/// The folder of the toolkit that cukload was built against.
[[nodiscard]] std::string_view build_toolkit() noexcept;

}  // namespace cukload::detail
