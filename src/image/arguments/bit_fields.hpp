#pragma once

// In both functions, `bytes` begins at the field's offset.

#include "image/arguments/layout.hpp"
#include "image/arguments/scalar.hpp"

#include <cstddef>
#include <span>

namespace cukload::detail {

/// Returns false, and changes nothing, if the number doesn't fit the field.
[[nodiscard]] bool store_bit_field(Number number, const Layout& field, std::span<std::byte> bytes);

[[nodiscard]] Number load_bit_field(const Layout& field, std::span<const std::byte> bytes);

}  // namespace cukload::detail
