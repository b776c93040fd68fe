#include "support/integer_literal.hpp"

#include <charconv>

namespace cukload::detail {

std::optional<std::uint64_t> parse_integer_literal(std::string_view text) noexcept {
  text = text.substr(0, text.find_last_not_of("uUlLzZ") + 1);
  int base = 10;
  if (text.size() > 1 && text[0] == '0') {
    base = 8;
    if (text[1] == 'x' || text[1] == 'X') base = 16;
    if (text[1] == 'b' || text[1] == 'B') base = 2;
    text.remove_prefix(base == 8 ? 1 : 2);
  }
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace cukload::detail
