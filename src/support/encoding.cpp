#include "support/encoding.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark;
  std::size_t unit_bytes = 1;
  bool big_endian = false;
};

// UTF-32's little-endian mark begins with UTF-16's, so it comes first.
constexpr std::array marked_encodings{
    Encoding{.mark = "\xEF\xBB\xBF"sv},
    Encoding{.mark = "\xFF\xFE\0\0"sv, .unit_bytes = 4},
    Encoding{.mark = "\0\0\xFE\xFF"sv, .unit_bytes = 4, .big_endian = true},
    Encoding{.mark = "\xFF\xFE"sv, .unit_bytes = 2},
    Encoding{.mark = "\xFE\xFF"sv, .unit_bytes = 2, .big_endian = true},
};

Encoding detect(std::string_view bytes) noexcept {
  for (const Encoding& encoding : marked_encodings) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  // Code begins with ASCII, so UTF-16 with no mark shows as every other byte being zero.
  if (bytes.size() >= 4 && bytes.size() % 2 == 0) {
    const auto zero = [&](std::size_t index) { return bytes[index] == '\0'; };
    if (zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1)) {
      return {.mark = {}, .unit_bytes = 2, .big_endian = zero(0)};
    }
  }
  return {};
}

char32_t unit_at(std::string_view bytes, std::size_t offset, const Encoding& encoding) noexcept {
  char32_t unit = 0;
  for (std::size_t i = 0; i < encoding.unit_bytes; ++i) {
    const std::size_t index = encoding.big_endian ? i : encoding.unit_bytes - 1 - i;
    unit = unit << 8U | static_cast<unsigned char>(bytes[offset + index]);
  }
  return unit;
}

void append_utf8(std::string& text, char32_t point) {
  if (point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) point = 0xFFFD;
  if (point < 0x80) {
    text += static_cast<char>(point);
    return;
  }
  unsigned trailing = 1;
  if (point >= 0x800) trailing = point < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xFF80U >> trailing) | (point >> (6 * trailing)));
  while (trailing-- > 0) text += static_cast<char>(0x80U | ((point >> (6 * trailing)) & 0x3FU));
}

std::string wide_to_utf8(std::string_view bytes, const Encoding& encoding) {
  std::string text;
  const std::size_t step = encoding.unit_bytes;
  for (std::size_t offset = 0; offset + step <= bytes.size(); offset += step) {
    char32_t point = unit_at(bytes, offset, encoding);
    if (point >= 0xD800 && point < 0xDC00 && offset + 2 * step <= bytes.size()) {
      if (const char32_t low = unit_at(bytes, offset + step, encoding); low >= 0xDC00 && low < 0xE000) {
        point = 0x10000 + ((point - 0xD800) << 10U) + (low - 0xDC00);
        offset += step;
      }
    }
    append_utf8(text, point);
  }
  return text;
}

/// A C string saved whole ends with a NUL, and DOS editors ended a file with Ctrl-Z.
std::string_view without_terminator(std::string_view text) noexcept {
  return text.substr(0, text.find_last_not_of("\0\x1A"sv) + 1);
}

}  // namespace

bool is_text(std::string_view bytes) noexcept {
  const Encoding encoding = detect(bytes);
  const std::size_t step = encoding.unit_bytes;
  std::size_t units = 0;
  std::size_t controls = 0;
  bool ended = false;
  for (std::size_t offset = encoding.mark.size(); offset + step <= bytes.size(); offset += step) {
    const char32_t unit = unit_at(bytes, offset, encoding);
    if (unit == 0) {
      ended = true;
      continue;
    }
    if (ended) return false;
    ++units;
    if (unit < '\t' || (unit > '\r' && unit < ' ')) ++controls;
  }
  // Random bytes are one-tenth control characters. Text has the odd escape or Ctrl-Z.
  return (units > 0 || !ended) && controls <= 1 + units / 32;
}

std::string decode_text(std::string_view bytes) {
  const Encoding encoding = detect(bytes);
  bytes.remove_prefix(encoding.mark.size());
  const std::string converted = encoding.unit_bytes > 1 ? wide_to_utf8(bytes, encoding) : std::string();
  std::string_view rest = without_terminator(encoding.unit_bytes > 1 ? std::string_view(converted) : bytes);

  std::string text;
  text.reserve(rest.size());
  for (std::size_t cr = rest.find('\r'); cr != std::string_view::npos; cr = rest.find('\r')) {
    text.append(rest.substr(0, cr)).push_back('\n');
    rest.remove_prefix(cr + (rest.substr(cr).starts_with("\r\n") ? 2 : 1));
  }
  return text.append(rest);
}

}  // namespace cukload::detail
