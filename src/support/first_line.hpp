#pragma once

#include <string_view>

namespace cukload::detail {

/// The text up to its first line end. In a diagnostic, that is the place and the message.
[[nodiscard]] constexpr std::string_view first_line(std::string_view text) noexcept {
  return text.substr(0, text.find('\n'));
}

}  // namespace cukload::detail
