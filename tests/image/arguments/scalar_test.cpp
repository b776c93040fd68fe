#include "image/arguments/scalar.hpp"

#include "harness/check.hpp"
#include "image/arguments/scalar_types.hpp"
#include "image/names/canonical.hpp"
#include "image/names/cxx_type.hpp"

#include <limits>

namespace cukload::detail {
namespace {

Number whole(std::int64_t value) { return Number::of(value); }

constexpr double infinity = std::numeric_limits<double>::infinity();

}  // namespace

TEST_CASE("each scalar's name reads back, and its size is known") {
  for (auto index = static_cast<int>(Scalar::boolean); index <= static_cast<int>(Scalar::f8e5m2); ++index) {
    const auto type = static_cast<Scalar>(index);
    CHECK(parse_scalar(cukload::to_string(type)) == type);
  }
  CHECK_FALSE(parse_scalar("float").has_value());
  CHECK(size_of(Scalar::none) == 0);
  CHECK(size_of(Scalar::bf16) == 2);
  CHECK(is_floating(Scalar::f8e4m3));
  CHECK_FALSE(is_signed_integer(Scalar::f32));
  CHECK(integer_of_size(2, true) == Scalar::i16);
  CHECK(integer_of_size(8, false) == Scalar::u64);
  CHECK(integer_of_size(3, false) == Scalar::none);
}

TEST_CASE("each spelling in the table of scalar types leads back to its own row") {
  for (const ScalarType& type : scalar_types) {
    CAPTURE(type.name);
    CHECK(&scalar_type(type.scalar) == &type);
    for (const auto column : {&ScalarType::name, &ScalarType::cxx, &ScalarType::cxx_typedef, &ScalarType::vector_stem,
                              &ScalarType::numpy, &ScalarType::safetensors, &ScalarType::ptx}) {
      CHECK(find_scalar_type(column, type.*column) == ((type.*column).empty() ? nullptr : &type));
    }
    CHECK(describe_type(type.cxx).scalar == type.scalar);
    if (!type.cxx_typedef.empty()) CHECK(canonical(type.cxx_typedef) == canonical(type.cxx));
    if (!type.vector_stem.empty())
      CHECK(describe_type(std::string(type.vector_stem) + '2').element_size == 2 * type.size);
  }
  CHECK(describe_type("ulonglong2").scalar == Scalar::u64);
}

TEST_CASE("an integer converts exactly when it fits") {
  CHECK(convert(whole(-128), Scalar::i8) == Number{Scalar::i8, 0x80});
  CHECK(convert(whole(255), Scalar::u8) == Number{Scalar::u8, 0xFF});
  CHECK(convert(Number{Scalar::i8, 0xFF}, Scalar::i32) == Number{Scalar::i32, 0xFFFFFFFF});
  CHECK(convert(whole(1), Scalar::boolean) == Number{Scalar::boolean, 1});
  CHECK_FALSE(convert(whole(-129), Scalar::i8).has_value());
  CHECK_FALSE(convert(whole(-1), Scalar::u64).has_value());
  CHECK_FALSE(convert(whole(2), Scalar::boolean).has_value());
  CHECK_FALSE(convert(Number::of(UINT64_MAX), Scalar::i64).has_value());
  test::check_contains(why_not_converted(whole(300), Scalar::u8), {"300 is outside 0..255"});
}

TEST_CASE("a floating number becomes an integer only if it is whole and in range") {
  CHECK(convert(Number::of(1e6), Scalar::i32) == Number{Scalar::i32, 1'000'000});
  CHECK(convert(Number::of(-0x1p63), Scalar::i64) == whole(INT64_MIN));
  CHECK_FALSE(convert(Number::of(0x1p63), Scalar::i64).has_value());
  CHECK_FALSE(convert(Number::of(0x1p64), Scalar::u64).has_value());
  CHECK_FALSE(convert(Number::of(infinity), Scalar::i32).has_value());
  CHECK_FALSE(convert(Number::of(std::numeric_limits<double>::quiet_NaN()), Scalar::i32).has_value());
  test::check_contains(why_not_converted(Number::of(2.5), Scalar::i64), {"2.5 is not a whole number"});
}

TEST_CASE("a floating type takes the nearest value, and refuses one beyond its range") {
  CHECK(convert(Number::of(0.1), Scalar::f32) == Number{Scalar::f32, 0x3DCCCCCD});
  CHECK(convert(whole(2049), Scalar::f16) == Number{Scalar::f16, 0x6800});
  CHECK(convert(Number::of(1.0), Scalar::bf16) == Number{Scalar::bf16, 0x3F80});
  CHECK(convert(whole(448), Scalar::f8e4m3) == Number{Scalar::f8e4m3, 0x7E});
  CHECK(convert(Number::of(infinity), Scalar::f16) == Number{Scalar::f16, 0x7C00});
  CHECK_FALSE(convert(Number::of(1e39), Scalar::f32).has_value());
  CHECK_FALSE(convert(whole(70'000), Scalar::f16).has_value());
}

TEST_CASE("a number is written in its shortest form") {
  CHECK(to_string(Number{Scalar::f32, 0x3DCCCCCD}) == "0.1");
  CHECK(to_string(Number{Scalar::i16, 0xFFFE}) == "-2");
  CHECK(to_string(Number::of(UINT64_MAX)) == "18446744073709551615");
  CHECK(to_string(Number{Scalar::boolean, 1}) == "true");
  CHECK(to_double(Number{Scalar::f16, 0xC100}) == -2.5);
}

}  // namespace cukload::detail
