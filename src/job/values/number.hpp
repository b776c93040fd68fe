#pragma once

// Numbers as they are typed on the command line.

#include "image/arguments/scalar.hpp"

#include <cstdint>
#include <optional>
#include <string_view>

namespace cukload::job {

/// Reads `42`, `-2.5`, `1e6`, `0x10`, `true`, `inf`, `nan` or `1M` (K, M and G are powers of 1024), in any locale.
///
/// Digits alone give an i64, or a u64 where that is too small; `true` and `false` a bool; all else an f64.
/// Gives nothing if the text is no number, or is beyond an f64.
[[nodiscard]] std::optional<detail::Number> parse_number(std::string_view text) noexcept;

/// A number of the given type, exact for every integer however it is written. Throws `bad_argument` with the cause.
[[nodiscard]] detail::Number parse_as(std::string_view text, Scalar type);

/// A whole number that isn't negative, such as a size. Throws `bad_argument` with the cause.
[[nodiscard]] std::uint64_t parse_count(std::string_view text);

}  // namespace cukload::job
