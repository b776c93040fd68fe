#include "image/arguments/scalar.hpp"

#include "image/arguments/scalar_types.hpp"
#include "support/text.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <span>

namespace cukload {

std::string_view to_string(Scalar scalar) noexcept { return detail::scalar_type(scalar).name; }

namespace detail {
namespace {

std::uint64_t mask(Scalar type) noexcept {
  return size_of(type) == 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * size_of(type))) - 1;
}

std::uint64_t highest(Scalar integer) noexcept {
  if (integer == Scalar::boolean) return 1;
  return is_signed_integer(integer) ? mask(integer) >> 1U : mask(integer);
}

std::int64_t lowest(Scalar integer) noexcept {
  return is_signed_integer(integer) ? -static_cast<std::int64_t>(highest(integer)) - 1 : 0;
}

bool is_negative_integer(Number number) noexcept {
  return is_signed_integer(number.type) && number.bits > highest(number.type);
}

std::int64_t negative_value(Number number) noexcept {
  return static_cast<std::int64_t>(number.bits | ~mask(number.type));
}

__nv_fp8_interpretation_t fp8_kind(Scalar type) noexcept { return type == Scalar::f8e4m3 ? __NV_E4M3 : __NV_E5M2; }

std::uint64_t floating_bits(double value, Scalar to) noexcept {
  switch (to) {
    case Scalar::f16: return static_cast<__half_raw>(__double2half(value)).x;
    case Scalar::bf16: return static_cast<__nv_bfloat16_raw>(__double2bfloat16(value)).x;
    case Scalar::f32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Scalar::f64: return std::bit_cast<std::uint64_t>(value);
    default: return __nv_cvt_double_to_fp8(value, __NV_NOSAT, fp8_kind(to));
  }
}

std::optional<Number> to_floating(Number number, Scalar to) noexcept {
  if (to == Scalar::f32 && !is_floating(number.type)) {
    // Converted through a double, a 64-bit integer would be rounded twice.
    const float value =
        is_negative_integer(number) ? static_cast<float>(negative_value(number)) : static_cast<float>(number.bits);
    return Number{.type = to, .bits = std::bit_cast<std::uint32_t>(value)};
  }
  const double value = to_double(number);
  const Number result{.type = to, .bits = floating_bits(value, to)};
  const double stored = to_double(result);
  if (std::isfinite(value) != std::isfinite(stored) || std::isnan(value) != std::isnan(stored)) return std::nullopt;
  return result;
}

std::optional<Number> to_integer(Number number, Scalar to) noexcept {
  if (is_floating(number.type)) {
    const double value = to_double(number);
    if (std::trunc(value) != value || value < -0x1p63 || value >= 0x1p64) return std::nullopt;
    number = value < 0 ? Number::of(static_cast<std::int64_t>(value)) : Number::of(static_cast<std::uint64_t>(value));
  }
  if (is_negative_integer(number)) {
    if (negative_value(number) < lowest(to)) return std::nullopt;
    return Number{.type = to, .bits = static_cast<std::uint64_t>(negative_value(number)) & mask(to)};
  }
  if (number.bits > highest(to)) return std::nullopt;
  return Number{.type = to, .bits = number.bits};
}

/// The standard library knows the shortest form of a float, but not of the narrower types.
std::string shortest_narrow(Number number) {
  const double value = to_double(number);
  for (int digits = 1; std::isfinite(value) && digits < 9; ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    double read = 0;
    std::from_chars(text.data(), text.data() + text.size(), read);
    const bool keeps_whole_part = std::abs(value) >= 1e6 || std::trunc(read) == std::trunc(value);
    if (keeps_whole_part && floating_bits(read, number.type) == number.bits) return fmt::format("{}", read);
  }
  return fmt::format("{}", value);
}

}  // namespace

Number Number::of(std::int64_t value) noexcept {
  return {.type = Scalar::i64, .bits = static_cast<std::uint64_t>(value)};
}
Number Number::of(std::uint64_t value) noexcept { return {.type = Scalar::u64, .bits = value}; }
Number Number::of(double value) noexcept { return {.type = Scalar::f64, .bits = std::bit_cast<std::uint64_t>(value)}; }

std::size_t size_of(Scalar type) noexcept { return scalar_type(type).size; }
bool is_floating(Scalar type) noexcept { return scalar_type(type).family == ScalarFamily::floating; }
bool is_signed_integer(Scalar type) noexcept { return scalar_type(type).family == ScalarFamily::signed_integer; }

Scalar integer_of_size(std::size_t bytes, bool is_signed) noexcept {
  switch (bytes) {
    case 1: return is_signed ? Scalar::i8 : Scalar::u8;
    case 2: return is_signed ? Scalar::i16 : Scalar::u16;
    case 4: return is_signed ? Scalar::i32 : Scalar::u32;
    case 8: return is_signed ? Scalar::i64 : Scalar::u64;
    default: return Scalar::none;
  }
}

std::optional<Scalar> parse_scalar(std::string_view name) noexcept {
  for (const ScalarType& type : std::span(scalar_types).subspan(1)) {
    if (std::ranges::equal(type.name, name, {}, {}, lower_case_letter)) return type.scalar;
  }
  return std::nullopt;
}

double to_double(Number number) noexcept {
  switch (number.type) {
    case Scalar::f16: return __half2float(__half_raw{static_cast<unsigned short>(number.bits)});
    case Scalar::bf16: return std::bit_cast<float>(static_cast<std::uint32_t>(number.bits << 16U));
    case Scalar::f32: return std::bit_cast<float>(static_cast<std::uint32_t>(number.bits));
    case Scalar::f64: return std::bit_cast<double>(number.bits);
    case Scalar::f8e4m3:
    case Scalar::f8e5m2:
      return __half2float(__nv_cvt_fp8_to_halfraw(static_cast<__nv_fp8_storage_t>(number.bits), fp8_kind(number.type)));
    default:
      return is_negative_integer(number) ? static_cast<double>(negative_value(number))
                                         : static_cast<double>(number.bits);
  }
}

std::string to_string(Number number) {
  if (number.type == Scalar::boolean) return number.bits != 0 ? "true" : "false";
  if (is_negative_integer(number)) return std::to_string(negative_value(number));
  if (!is_floating(number.type)) return std::to_string(number.bits);
  const double value = to_double(number);
  if (std::isnan(value)) return "nan";
  // A float's shortest form would pad 2147483648 out to 2147483600.
  const bool is_whole_float = number.type == Scalar::f32 && std::trunc(value) == value && std::abs(value) < 1e16;
  if (number.type == Scalar::f64 || is_whole_float) return fmt::format("{}", value);
  return number.type == Scalar::f32 ? fmt::format("{}", static_cast<float>(value)) : shortest_narrow(number);
}

std::optional<Number> convert(Number number, Scalar to) noexcept {
  if (number.type == Scalar::none || to == Scalar::none) return std::nullopt;
  if (number.type == to) return number;
  return is_floating(to) ? to_floating(number, to) : to_integer(number, to);
}

std::string why_not_converted(Number number, Scalar to) {
  const std::string text = to_string(number);
  if (is_floating(to)) {
    return fmt::format("{} is beyond the largest {}, {:g}", text, scalar_type(to).name, scalar_type(to).largest);
  }
  if (const double value = to_double(number); !std::isfinite(value) || std::trunc(value) != value) {
    return fmt::format("{} is not a whole number", text);
  }
  return fmt::format("{} is outside {}..{}", text, lowest(to), highest(to));
}

}  // namespace detail
}  // namespace cukload
