#include "inspect/file_name.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

namespace cukload::detail {
namespace {

std::optional<unsigned char> octal_byte(std::string_view digits) {
  unsigned char byte = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8);
  return error == std::errc{} && end == digits.data() + 3 ? std::optional(byte) : std::nullopt;
}

}  // namespace

// The compiler escapes a name as C does. ptxas leaves the escapes in, but splits the name into a folder and a file
// at its last slash or backslash, and nvdisasm joins those with a slash: "é", or \303\251, comes back as \303/251.
std::string unescape_file_name(std::string_view written) {
  std::string name;
  int bytes_due = 0;  // The bytes that the current UTF-8 character still needs.
  for (std::size_t at = 0; at < written.size(); ++at) {
    const std::string_view next = written.substr(at + 1, 3);
    const bool escapes = written[at] == '\\' || (written[at] == '/' && bytes_due > 0 && next.starts_with('2'));
    if (const auto byte = escapes ? octal_byte(next) : std::nullopt) {
      const int leading_ones = std::countl_one(*byte);
      bytes_due = std::max(0, (leading_ones == 1 ? bytes_due : leading_ones) - 1);
      name += static_cast<char>(*byte);
      at += next.size();
      continue;
    }
    bytes_due = 0;
    const bool is_pair = written[at] == '\\' && next.find_first_of("\\/\"'") == 0;
    if (is_pair) ++at;
    name += is_pair && written[at] == '/' ? '\\' : written[at];
  }
  return name;
}

}  // namespace cukload::detail
