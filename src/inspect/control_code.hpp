#pragma once

#include <cukload/listing.hpp>

#include <cstdint>

namespace cukload::detail {

/// The first architecture whose instructions take 16 bytes and carry their own control code.
inline constexpr int first_with_control_codes = 70;
inline constexpr std::uint32_t instruction_bytes = 16;
inline constexpr int scoreboard_barriers = 6;

/// Takes an instruction's upper 64 bits. The control code is bits 105 to 125 of the whole.
[[nodiscard]] constexpr ControlCode decode_control(std::uint64_t upper_half) noexcept {
  const auto field = [upper_half](unsigned first_bit, unsigned width) {
    return static_cast<unsigned>(upper_half >> (first_bit - 64U)) & ((1U << width) - 1U);
  };
  const auto barrier = [](unsigned number) {
    return number < unsigned{scoreboard_barriers} ? std::optional(static_cast<int>(number)) : std::nullopt;
  };
  return {.stall = static_cast<int>(field(105, 4)),
          .yield = field(109, 1) == 0,
          .write_barrier = barrier(field(110, 3)),
          .read_barrier = barrier(field(113, 3)),
          .wait_mask = field(116, 6)};
}

}  // namespace cukload::detail
