#pragma once

#include <string>
#include <string_view>

namespace cukload::detail {

/// Whether a byte of UTF-8 follows its character's first.
[[nodiscard]] constexpr bool continues_character(char c) noexcept {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
}

/// The text with control characters, other than tabs and line ends, and invalid UTF-8 written as `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace cukload::detail
