#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace cukload::detail {

/// Shows an edit or damage several times faster than `sha256`. It is no guard against intent, and another build of
/// cukload may give another number.
[[nodiscard]] inline std::uint64_t checksum(std::string_view bytes) noexcept {
  return std::hash<std::string_view>{}(bytes);
}

}  // namespace cukload::detail
