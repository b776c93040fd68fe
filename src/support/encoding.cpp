#include "support/encoding.hpp"

#include "support/fail.hpp"
#include "support/os/file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

namespace cukload::detail {
namespace {

using namespace std::string_view_literals;

struct Encoding {
  std::string_view mark{};
  const char* name = nullptr;  ///< The encoding's name in iconv. Null if the bytes need no conversion.
};

// UTF-32's little-endian mark begins with UTF-16's, so UTF-32 must be tried first.
constexpr std::array marked_encodings{Encoding{"\xEF\xBB\xBF"sv}, Encoding{"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                      Encoding{"\0\0\xFE\xFF"sv, "UTF-32BE"}, Encoding{"\xFF\xFE"sv, "UTF-16LE"},
                                      Encoding{"\xFE\xFF"sv, "UTF-16BE"}};

Encoding encoding_of(std::string_view bytes) noexcept {
  for (const Encoding& encoding : marked_encodings) {
    if (bytes.starts_with(encoding.mark)) return encoding;
  }
  // Code begins with ASCII, so UTF-16 with no mark shows as every other byte being zero.
  const auto zero = [&](std::size_t index) { return bytes[index] == '\0'; };
  const bool is_utf16 =
      bytes.size() >= 4 && bytes.size() % 2 == 0 && zero(0) == zero(2) && zero(1) == zero(3) && zero(0) != zero(1);
  if (!is_utf16) return {};
  return {.name = zero(0) ? "UTF-16BE" : "UTF-16LE"};
}

/// Invalid code units are dropped.
std::string to_utf8(std::string_view bytes, const char* encoding) {
  iconv_t converter = ::iconv_open("UTF-8//IGNORE", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail(ErrorCode::unavailable, "this system's iconv can't read {} ({}); save the file as UTF-8", encoding,
         system_message(errno));
  std::string text(2 * bytes.size(), '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  // Despite //IGNORE, glibc returns early after each stretch that had an invalid code unit.
  for (std::size_t before = 0; unread != before;) {
    before = unread;
    ::iconv(converter, &from, &unread, &to, &room);
  }
  ::iconv_close(converter);
  text.resize(text.size() - room);
  return text;
}

bool is_plain_text(std::string_view bytes) noexcept {
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  if (bytes.find_first_not_of('\0', text.size()) != std::string_view::npos || (text.empty() && !bytes.empty()))
    return false;
  const auto controls = std::ranges::count_if(text, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
  // A tenth of random bytes are control characters, while text has only an occasional escape or Ctrl-Z.
  return controls <= 1 + std::ssize(text) / 32;
}

/// A C string saved whole ends with a NUL, and DOS editors ended a file with Ctrl-Z.
std::string_view without_terminator(std::string_view text) noexcept {
  return text.substr(0, text.find_last_not_of("\0\x1A"sv) + 1);
}

}  // namespace

bool is_text(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes);
  bytes.remove_prefix(encoding.mark.size());
  return encoding.name == nullptr ? is_plain_text(bytes) : is_plain_text(to_utf8(bytes, encoding.name));
}

std::string decode_text(std::string_view bytes) {
  const Encoding encoding = encoding_of(bytes);
  bytes.remove_prefix(encoding.mark.size());
  const std::string converted = encoding.name != nullptr ? to_utf8(bytes, encoding.name) : std::string();
  std::string_view rest = without_terminator(encoding.name != nullptr ? std::string_view(converted) : bytes);

  std::string text;
  text.reserve(rest.size());
  for (std::size_t cr = rest.find('\r'); cr != std::string_view::npos; cr = rest.find('\r')) {
    text.append(rest.substr(0, cr)).push_back('\n');
    rest.remove_prefix(cr + (rest.substr(cr).starts_with("\r\n") ? 2 : 1));
  }
  return text.append(rest);
}

}  // namespace cukload::detail
