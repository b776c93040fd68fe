// Types and values of the standard library. facts.cuh comes first.
#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>

// The test adds includes above this line, which must not move the facts.
#line 100

// clang-format off
#define INTEGERS(kind) TYPE(kind##8_t) TYPE(kind##16_t) TYPE(kind##32_t) TYPE(kind##64_t)
INTEGERS(int) INTEGERS(uint) INTEGERS(int_fast) INTEGERS(uint_fast) INTEGERS(int_least) INTEGERS(uint_least)
TYPE(std::int64_t) TYPE(std::uint_fast16_t) TYPE(std::uintptr_t) TYPE(intmax_t) TYPE(std::size_t) TYPE(std::ptrdiff_t)
TYPE(uint) TYPE(ulong) TYPE(ushort) TYPE(ssize_t) TYPE(time_t) TYPE(std::byte) TYPE(std::nullptr_t)
VALUE(INT64_C(1)) VALUE(UINT64_C(1)) VALUE(UINT32_C(1)) VALUE(UINT8_C(1)) VALUE(INT64_MAX) VALUE(SIZE_MAX)
VALUE(LONG_MAX) VALUE(ULLONG_MAX) VALUE(FLT_MAX) VALUE(INFINITY) VALUE(alignof(std::max_align_t))

struct Empty {};
struct Padded { char c; double d; };
enum Plain { one = 1 };
enum class Small : unsigned char { two = 2 };
VALUE(offsetof(Padded, d))

#define LIMIT(T, member) VALUE(std::numeric_limits<T>::member)
#define LIMITS(T) \
  LIMIT(T, min()) LIMIT(T, max()) LIMIT(T, lowest()) LIMIT(T, epsilon()) LIMIT(T, infinity()) LIMIT(T, denorm_min()) \
  LIMIT(T, quiet_NaN()) LIMIT(T, round_error()) LIMIT(T, digits) LIMIT(T, digits10) LIMIT(T, max_digits10) \
  LIMIT(T, is_signed) LIMIT(T, is_integer) LIMIT(T, is_exact) LIMIT(T, is_modulo) LIMIT(T, is_specialized) \
  LIMIT(T, radix) LIMIT(T, min_exponent) LIMIT(T, max_exponent) LIMIT(T, min_exponent10) LIMIT(T, max_exponent10) \
  LIMIT(T, has_infinity) LIMIT(T, is_iec559) LIMIT(T, round_style)
LIMITS(bool) LIMITS(char) LIMITS(uint8_t) LIMITS(short) LIMITS(int) LIMITS(unsigned) LIMITS(long) LIMITS(uint64_t)
LIMITS(const long long) LIMITS(float) LIMITS(double) LIMITS(Plain)

#define TRAITS(T) \
  VALUE(std::is_integral_v<T>) VALUE(std::is_floating_point_v<T>) VALUE(std::is_signed_v<T>) \
  VALUE(std::is_unsigned_v<T>) VALUE(std::is_pointer_v<T>) VALUE(std::is_array_v<T>) VALUE(std::is_function_v<T>) \
  VALUE(std::is_scalar_v<T>) VALUE(std::is_object_v<T>) VALUE(std::is_fundamental_v<T>) VALUE(std::is_const_v<T>) \
  VALUE(std::is_enum_v<T>) VALUE(std::is_empty_v<T>) VALUE(std::is_trivially_copyable_v<T>) VALUE(std::rank_v<T>) \
  VALUE(std::is_copy_constructible_v<T>) VALUE(std::is_move_assignable_v<T>) VALUE(std::extent_v<T>) \
  VALUE(std::is_default_constructible_v<T>) VALUE(std::is_trivially_destructible_v<T>) \
  VALUE(std::is_convertible_v<T, long>) NAMED(std::decay_t<T>) NAMED(std::remove_cv_t<T>) \
  NAMED(std::remove_pointer_t<T>) NAMED(std::add_pointer_t<T>) NAMED(std::add_lvalue_reference_t<T>)
using Row = const int[3];
using Function = int(int);
using Pair = std::pair<int, float>;
TRAITS(void) TRAITS(bool) TRAITS(const unsigned) TRAITS(volatile double) TRAITS(int* const) TRAITS(int&) TRAITS(Row)
TRAITS(Function) TRAITS(Empty) TRAITS(Plain) TRAITS(Small) TRAITS(Pair) TRAITS(wchar_t) TRAITS(float4)
TYPE(std::make_unsigned_t<long>) TYPE(std::make_unsigned_t<long long>) TYPE(std::make_signed_t<const char>)
TYPE(std::make_signed_t<Small>) TYPE(std::underlying_type_t<Small>) TYPE(std::common_type_t<short, const unsigned&, long>)
TYPE(std::invoke_result_t<Function*, char>) TYPE(std::make_index_sequence<5>) TYPE(std::bool_constant<true>)

TYPE(std::array<short, 3>) TYPE(std::array<double, 0>) TYPE(std::pair<char, double>) TYPE(std::complex<float>)
TYPE(std::complex<double>) TYPE(std::tuple<char, double, char>) TYPE(std::tuple<Empty, int>) TYPE(std::tuple<>)
TYPE(std::tuple_element_t<1, const std::tuple<int, char>>) TYPE(std::plus<>) TYPE(std::less<int>)
VALUE(+std::get<1>(std::make_tuple(1, 2.5f))) VALUE(std::make_pair(1, 2) < std::make_pair(1, 3))
VALUE(std::make_tuple(2, 1) < std::make_tuple(1, 5)) VALUE(std::apply(std::minus<>(), std::make_tuple(7, 2.0)))
__host__ __device__ constexpr int unpacked() {
  auto [a, b] = std::array{3, 4};
  const auto [c, d] = std::tuple{5, 6L};
  auto [e, f] = std::pair{7, 8};
  std::tie(a, e) = std::make_tuple(1, 2);
  std::swap(b, f);
  std::array<int, 4> sorted{1, 3, 3, 9};
  return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f +
         1000000 * (std::upper_bound(sorted.begin(), sorted.end(), 3) - sorted.begin()) +
         10000000 * std::accumulate(std::begin(sorted), std::end(sorted), 0);
}
VALUE(unpacked()) VALUE(+std::min(2u, 1u)) VALUE(std::max({1, 9, 4})) VALUE(+std::clamp(7.0, 1.0, 5.0))
VALUE(std::gcd(-12, 18L)) VALUE(std::lcm(4, 6)) VALUE(std::bit_cast<int>(1.0f)) VALUE(std::popcount(0xf1u))
VALUE(std::countl_zero(uint16_t{5})) VALUE(std::countr_zero(uint8_t{0})) VALUE(std::bit_ceil(17u))
VALUE(std::bit_floor(17ul)) VALUE(std::rotl(uint8_t{0x81}, 1)) VALUE(std::rotr(1u, 33))
VALUE(std::numbers::pi) VALUE(std::numbers::egamma) VALUE(std::numbers::phi) VALUE(std::numbers::inv_sqrt3_v<float>)
VALUE((std::complex<float>(1, 2) + std::complex<float>(3, 4)).imag())

#define UNARY(f) RESULT(f(1.f)) RESULT(f(1.0)) RESULT(f(1)) RESULT(f(1ul)) RESULT(std::f(1.f)) RESULT(std::f('a'))
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh)
UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(ilogb) UNARY(lgamma)
UNARY(llrint) UNARY(llround) UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(lrint) UNARY(lround)
UNARY(nearbyint) UNARY(rint) UNARY(round) UNARY(sin) UNARY(sinh) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tgamma)
UNARY(trunc) UNARY(isnan) UNARY(isinf) UNARY(isfinite) UNARY(signbit)
#define BINARY(f) \
  RESULT(f(1.f, 1.f)) RESULT(f(1.f, 1)) RESULT(f(1, 1.f)) RESULT(f(1, 1u)) RESULT(f(1.f, 1.0)) RESULT(f(1.0, 1)) \
  RESULT(std::f(1.f, 1.f)) RESULT(std::f(1.f, 2))
BINARY(pow) BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(remainder) BINARY(ldexp) BINARY(scalbn)
RESULT(fma(1.f, 1.f, 1.f)) RESULT(fma(1.f, 2, 1.f)) RESULT(frexp(1, static_cast<int*>(nullptr))) RESULT(pow(1.f, one))
RESULT(std::abs(1.f)) RESULT(std::abs(1L)) RESULT(abs(1LL)) RESULT(std::abs('a')) RESULT(rsqrt(1.f)) RESULT(exp10(1.f))

using namespace std;
RESULT(min(1, 2u)) RESULT(max(1.f, 2.0)) RESULT(min(1, 2)) RESULT(pow(1.f, 2)) RESULT(sqrt(2)) RESULT(abs(1.f))
RESULT(isnan(1.f)) TYPE(uint32_t) TYPE(size_t)
    // clang-format on
