#pragma once

// Numbers of a type that is known only at run time.

#include <cukload/signature.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// A number in its own representation: its bytes, little-endian, with the rest of `bits` zero.
struct Number {
  Scalar type = Scalar::none;
  std::uint64_t bits = 0;

  [[nodiscard]] static Number of(std::int64_t value) noexcept;
  [[nodiscard]] static Number of(std::uint64_t value) noexcept;
  [[nodiscard]] static Number of(double value) noexcept;

  friend bool operator==(const Number&, const Number&) = default;
};

/// 0 for `Scalar::none`.
[[nodiscard]] std::size_t size_of(Scalar type) noexcept;
[[nodiscard]] bool is_floating(Scalar type) noexcept;
[[nodiscard]] bool is_signed_integer(Scalar type) noexcept;
/// The integer type of 1, 2, 4 or 8 bytes; `none` for any other size.
[[nodiscard]] Scalar integer_of_size(std::size_t bytes, bool is_signed) noexcept;
/// The inverse of `to_string(Scalar)`.
[[nodiscard]] std::optional<Scalar> parse_scalar(std::string_view name) noexcept;

/// The nearest double.
[[nodiscard]] double to_double(Number number) noexcept;
/// The shortest decimal that reads back as the same number; "true" or "false" for a bool.
[[nodiscard]] std::string to_string(Number number);

/// Converts as C++ would, rounding to nearest for a floating type. Returns nothing where C++ would lose the value: an
/// integer that doesn't fit, a fraction, infinity or NaN for an integer, a finite number beyond a floating type's
/// range, or anything but 0 and 1 for a bool.
[[nodiscard]] std::optional<Number> convert(Number number, Scalar to) noexcept;

/// Explains why `convert` returned nothing: "2.5 is not a whole number", "300 is outside 0..255".
[[nodiscard]] std::string why_not_converted(Number number, Scalar to);

}  // namespace cukload::detail
