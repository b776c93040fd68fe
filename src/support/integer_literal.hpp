#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace cukload::detail {

/// Reads "7", "0x10", "017", "0b11" or "7ull", as C++ and PTX write them.
[[nodiscard]] std::optional<std::uint64_t> parse_integer_literal(std::string_view text) noexcept;

}  // namespace cukload::detail
