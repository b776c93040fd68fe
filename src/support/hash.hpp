#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The SHA-256 of `bytes`, as 64 hexadecimal digits.
[[nodiscard]] std::string sha256(std::string_view bytes);

/// Shows an edit or damage several times faster than `sha256`. It is no guard against intent, and another build of
/// cukload may give another number.
[[nodiscard]] inline std::uint64_t checksum(std::string_view bytes) noexcept {
  return std::hash<std::string_view>{}(bytes);
}

/// 64 hexadecimal digits that no other writer has, to name a new file by.
[[nodiscard]] std::string unique_digest();

}  // namespace cukload::detail
