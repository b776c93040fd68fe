#include "support/printable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>

namespace cukload::detail {
namespace {

/// Control characters, and those that break a line or reorder the text round them.
bool is_control(char32_t code) {
  return (code < ' ' && code != '\n' && code != '\t') || (code >= 0x7F && code < 0xA0) ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/// The length of the printable character at the start of `text`; 0 if there is none.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return is_control(lead) ? 0 : 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if (!continues_character(c)) return 0;
    code = (code << 6U) | (static_cast<unsigned char>(c) & 0x3FU);
  }
  // A lenient terminal takes a needlessly long spelling of ESC for ESC.
  constexpr std::array<char32_t, 3> least{0x80, 0x800, 0x10000};
  const bool is_valid = code >= least.at(length - 2) && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  return is_valid && !is_control(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  safe.reserve(text.size());
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    safe += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

}  // namespace cukload::detail
