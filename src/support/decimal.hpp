#pragma once

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace cukload::detail {

/// The decimal number that the text begins with; 0 if there is none, or it doesn't fit.
template <std::integral Number>
[[nodiscard]] Number leading_number(std::string_view text) noexcept {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Nothing unless all of the text is one decimal number that fits.
template <std::integral Number>
[[nodiscard]] std::optional<Number> whole_number(std::string_view text) noexcept {
  Number number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

}  // namespace cukload::detail
