#include "image/arguments/bit_fields.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace cukload::detail {

bool store_bit_field(Number number, const Layout& field, std::span<std::byte> bytes) {
  const double range = std::ldexp(1.0, static_cast<int>(field.bits) - (is_signed_integer(number.type) ? 1 : 0));
  if (to_double(number) >= range || to_double(number) < -range) return false;
  for (std::size_t bit = 0; bit < std::min<std::size_t>(field.bits, 64) && (field.first_bit + bit) / 8 < bytes.size();
       ++bit) {
    const std::size_t to = field.first_bit + bit;
    const std::byte mask = std::byte{1} << to % 8;
    bytes[to / 8] = (number.bits >> bit & 1U) != 0 ? bytes[to / 8] | mask : bytes[to / 8] & ~mask;
  }
  return true;
}

Number load_bit_field(const Layout& field, std::span<const std::byte> bytes) {
  Number number{.type = field.type.scalar};
  // A signed field's highest bit fills the rest of its type.
  const std::size_t width = is_signed_integer(number.type) ? 8 * size_of(number.type) : field.bits;
  for (std::size_t bit = 0; bit < std::min<std::size_t>(width, 64); ++bit) {
    const std::size_t from = field.first_bit + std::min(bit, field.bits - 1);
    if (from / 8 < bytes.size())
      number.bits |= (std::to_integer<std::uint64_t>(bytes[from / 8]) >> from % 8 & 1U) << bit;
  }
  return number;
}

}  // namespace cukload::detail
