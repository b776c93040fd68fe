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

/// A character of a C++ or PTX identifier. Every byte of a non-ASCII character qualifies.
[[nodiscard]] constexpr bool is_word(char c) noexcept {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) noexcept {
  return text.find(part) != std::string_view::npos;
}

/// The text up to its first line end. A diagnostic's first line has the location and the message.
[[nodiscard]] constexpr std::string_view first_line(std::string_view text) noexcept {
  return text.substr(0, text.find('\n'));
}

/// Converts A to Z to lower case.
[[nodiscard]] std::string lower_case(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text) noexcept;
/// The parts between separators, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);

/// The decimal number at the start of `text`. Returns 0 if there is no number, or if the number overflows.
template <std::integral Number>
[[nodiscard]] Number leading_number(std::string_view text) noexcept {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Parses all of `text` as a decimal number. Returns nothing if other characters remain, or if the number overflows.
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
/// Formats a version number from the driver or NVRTC: "13.0" for 13000.
[[nodiscard]] std::string cuda_version(int number);

/// Whether `c` is a UTF-8 continuation byte.
[[nodiscard]] constexpr bool continues_character(char c) noexcept {
  return (static_cast<unsigned char>(c) & 0xC0U) == 0x80;
}

/// Makes text safe for a terminal, by escaping invalid UTF-8 and control characters as `\x1b`. Tabs and line ends are
/// kept.
[[nodiscard]] std::string printable(std::string_view text);

/// Escapes each line end in `name` as `\x0a`, so that a file's name can't start a new line in a message.
[[nodiscard]] std::string one_line(std::string_view name);

/// The candidate that `typed` most likely misspells, if any is close enough.
[[nodiscard]] std::optional<std::string> closest(std::string_view typed, std::span<const std::string> candidates);

/// An environment variable's value; nothing if it is unset or empty.
[[nodiscard]] std::optional<std::string> environment(const char* name);

[[nodiscard]] inline std::string_view as_text(std::span<const std::byte> bytes) noexcept {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace cukload::detail
