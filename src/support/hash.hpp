#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The SHA-256 of `bytes`, as 64 hexadecimal digits.
[[nodiscard]] std::string sha256(std::string_view bytes);

/// Detects an edit or damage, several times faster than `sha256`. The checksum isn't cryptographic, and may differ
/// between builds of cukload.
[[nodiscard]] inline std::uint64_t checksum(std::string_view bytes) noexcept {
  return std::hash<std::string_view>{}(bytes);
}

/// 64 random hexadecimal digits, for naming a new file without clashing with another writer.
[[nodiscard]] std::string unique_digest();

}  // namespace cukload::detail
