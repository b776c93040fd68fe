#pragma once

// Small helpers for reading text and wording messages. None depends on the locale.

#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

[[nodiscard]] constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_space(char c) noexcept { return c == ' ' || (c >= '\t' && c <= '\r'); }

[[nodiscard]] constexpr char lower_case_letter(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// A character of a C++ or PTX identifier. Every byte of a non-ASCII character counts as one.
[[nodiscard]] constexpr bool is_word(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) noexcept {
  return text.find(part) != std::string_view::npos;
}

/// The text up to its first line end. In a diagnostic, that is the place and the message.
[[nodiscard]] constexpr std::string_view first_line(std::string_view text) noexcept {
  return text.substr(0, text.find('\n'));
}

/// With A to Z in lower case.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text) noexcept;
/// The parts between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);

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

/// Reads "7", "0x10", "017", "0b11" or "7ull", as C++ and PTX write them.
[[nodiscard]] std::optional<std::uint64_t> parse_integer_literal(std::string_view text) noexcept;

/// "65,536".
[[nodiscard]] std::string grouped(std::uint64_t number);
/// "1 argument", "3 arguments".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);
/// "12 bytes", "48 KiB", "1.5 GiB".
[[nodiscard]] std::string byte_size(std::uint64_t bytes);
/// "13.0" for 13000, as the driver and NVRTC count.
[[nodiscard]] std::string cuda_version(int number);

/// Whether a byte of UTF-8 follows its character's first.
[[nodiscard]] constexpr bool continues_character(char c) noexcept {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
}

/// The text with control characters, other than tabs and line ends, and invalid UTF-8 written as `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

/// A name with each line end written as `\x0a`, so that no part of it can pass for a line of its own.
[[nodiscard]] std::string one_line(std::string_view name);

/// The candidate that `typed` most likely misspells, if any is close enough.
[[nodiscard]] std::optional<std::string> closest(std::string_view typed, std::span<const std::string> candidates);

/// An environment variable's value; nothing if it is unset or empty.
[[nodiscard]] std::optional<std::string> environment(const char* name);

[[nodiscard]] inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace cukload::detail
