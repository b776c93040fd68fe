#include "job/values/generate.hpp"

#include "job/values/typed.hpp"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cukload::job {
namespace {

using detail::Number;

/// SplitMix64's output at any position, without stepping through those before it.
constexpr std::uint64_t random_bits(std::uint64_t key, std::uint64_t index) noexcept {
  std::uint64_t bits = key + (index + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// In [0, 1), from as many of the top bits as a float holds, so that storing it can't round it up to 1.
constexpr float unit_float(std::uint64_t bits) noexcept {
  return static_cast<float>(static_cast<std::int32_t>(bits >> 40U)) * 0x1p-24F;
}

constexpr double unit_double(std::uint64_t bits) noexcept {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-53;
}

/// `value_at` is a copy, or the compiler would have to assume that each store changes it.
template <class ValueAt>
void fill(Array& array, ValueAt value_at) noexcept {
  std::byte* const data = array.bytes().data();
  const std::size_t count = array.count();
  for (std::size_t index = 0; index < count; ++index) store(data, index, value_at(index));
}

template <class ValueAt>
void fill_integers(Array& array, ValueAt value_at) noexcept {
  with_bits(detail::size_of(array.type()), [&]<class Bits>(Bits) {
    fill(array, [=](std::size_t index) { return static_cast<Bits>(value_at(index)); });
  });
}

template <class ValueAt>
void fill_floats(Array& array, ValueAt value_at) noexcept {
  const auto single = [=](std::size_t index) mutable { return static_cast<float>(value_at(index)); };
  switch (array.type()) {
    case Scalar::f64: fill(array, [=](std::size_t i) mutable { return static_cast<double>(value_at(i)); }); break;
    case Scalar::f32: fill(array, single); break;
    case Scalar::f16:
      fill(array, [at = single](std::size_t i) mutable { return static_cast<__half_raw>(__float2half(at(i))).x; });
      break;
    case Scalar::bf16:
      fill(array,
           [at = single](std::size_t i) mutable { return static_cast<__nv_bfloat16_raw>(__float2bfloat16(at(i))).x; });
      break;
    default:
      fill(array, [at = single, kind = array.type() == Scalar::f8e4m3 ? __NV_E4M3 : __NV_E5M2](std::size_t i) mutable {
        return __nv_cvt_float_to_fp8(at(i), __NV_SATFINITE, kind);
      });
  }
}

}  // namespace

std::uint64_t random_key(std::uint64_t seed, std::string_view name) noexcept {
  std::uint64_t key = random_bits(seed, 0);
  for (const char c : name) key = random_bits(key, static_cast<unsigned char>(c));
  return key;
}

void fill_constant(Array& array, Number value) noexcept {
  fill_integers(array, [bits = value.bits](std::size_t) { return bits; });
}

void fill_iota(Array& array) noexcept {
  const auto position = [](std::size_t index) { return static_cast<std::int64_t>(index); };
  if (detail::is_floating(array.type())) {
    fill_floats(array, position);
  } else {
    fill_integers(array, position);
  }
}

void fill_uniform(Array& array, std::uint64_t key, Number low, Number high) noexcept {
  if (!detail::is_floating(array.type())) {
    // Sign and magnitude don't matter modulo the type's width.
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * detail::size_of(array.type()));
    const std::uint64_t choices = ((high.bits - low.bits) & mask) + 1;  // 0 stands for 2^64.
    fill_integers(array, [=](std::size_t index) {
      __extension__ using Wide = unsigned __int128;
      const std::uint64_t bits = random_bits(key, index);
      return low.bits + (choices == 0 ? bits : static_cast<std::uint64_t>((Wide{bits} * choices) >> 64U));
    });
    return;
  }
  const double from = detail::to_double(low);
  const double to = detail::to_double(high);
  if (array.type() == Scalar::f32 && from == 0 && to == 1) {
    fill(array, [=](std::size_t index) { return unit_float(random_bits(key, index)); });
    return;
  }
  fill_floats(array, [=](std::size_t index) {
    const double share = unit_double(random_bits(key, index));
    return std::clamp(from * (1 - share) + to * share, from, to);  // `to - from` could overflow.
  });
}

void fill_normal(Array& array, std::uint64_t key) noexcept {
  // Box and Muller's method gives two numbers at a time, and `fill` asks for them in order.
  fill_floats(array, [key, second = 0.0F](std::size_t index) mutable {
    if (index % 2 == 1) return second;
    const std::uint64_t bits = random_bits(key, index);
    const float radius = std::sqrt(-2 * std::log(1 - unit_float(bits)));
    const float angle = 2 * std::numbers::pi_v<float> * unit_float(bits << 24U);
    second = radius * std::sin(angle);
    return radius * std::cos(angle);
  });
}

}  // namespace cukload::job
