#include "harness/check.hpp"
#include "job/values/generate.hpp"
#include "job/values/number.hpp"
#include "job/values/numbers.hpp"
#include "job/values/recipe.hpp"
#include "job/values/summary.hpp"

#include <cmath>

namespace cukload::test {
namespace {

using detail::Number;
using job::Array;

std::string read(std::string_view text, Scalar type) { return detail::to_string(job::parse_as(text, type)); }

Array make(std::string_view text, Scalar type = Scalar::f32, std::uint64_t key = 1) {
  return job::ArrayRecipe(text, {.type = type}).make(key);
}

std::string range_of(const Array& array) {
  const job::Summary summary = job::summarize(array);
  return summary.min && summary.max ? detail::to_string(*summary.min) + " " + detail::to_string(*summary.max) : "none";
}

void check_refused(std::string_view text, Scalar type, std::string_view cause) {
  check_error(ErrorCode::bad_argument, {cause}, [&] { (void)make(text, type); });
}

TEST_CASE("every spelling of a number") {
  CHECK(read("1e6", Scalar::i32) == "1000000");
  CHECK(read("-0x10", Scalar::i8) == "-16");
  CHECK(read("+1M", Scalar::u32) == "1048576");
  CHECK(read("1.5K", Scalar::i16) == "1536");
  CHECK(read("true", Scalar::i32) == "1");
  CHECK(read("-2.5", Scalar::f16) == "-2.5");
  CHECK(read("-inf", Scalar::f32) == "-inf");
  CHECK(read("nan", Scalar::f64) == "nan");
  CHECK(read("1e-400", Scalar::f64) == "0");
  CHECK(job::parse_as("-0", Scalar::f32).bits == 0x8000'0000U);
  CHECK(job::parse_number("7") == Number::of(std::int64_t{7}));
  CHECK(job::parse_number("7.0") == Number::of(7.0));
  for (const char* text : {"", "-", "K", "--1", "1,5", "0x", "1e", "1.2.3", "'a'", "1e999"}) {
    CHECK_FALSE(job::parse_number(text).has_value());
  }
}

TEST_CASE("64-bit integers are exact or refused") {
  CHECK(read("18446744073709551615", Scalar::u64) == "18446744073709551615");
  CHECK(read("-9223372036854775808", Scalar::i64) == "-9223372036854775808");
  CHECK(read("9.007199254740993e15", Scalar::i64) == "9007199254740993");
  check_refused("-9223372036854775809", Scalar::i64, "outside");
  check_refused("18446744073709551616", Scalar::u64, "outside");
  check_refused("9007199254740992.5", Scalar::i64, "not a whole number");
  check_refused("2G", Scalar::i32, "2147483648 is outside");
  check_refused("1e39", Scalar::f32, "beyond the largest f32");
}

TEST_CASE("generators and lists") {
  CHECK(numbers_of(make("zeros:2")) == "0 0");
  CHECK(numbers_of(make("ones:2", Scalar::bf16)) == "1 1");
  CHECK(numbers_of(make("full:2:-3", Scalar::i64)) == "-3 -3");
  CHECK(numbers_of(make("iota:2x2", Scalar::f8e4m3)) == "0 1 2 3");
  CHECK(numbers_of(make("1,2.5,1K")) == "1 2.5 1024");
  CHECK(numbers_of(make("5,")) == "5");
  CHECK(make("zeros:0x10x3").shape() == job::Shape{16, 3});
  CHECK(make("rand:0").count() == 0);
  CHECK(job::ArrayRecipe("zeros:3", {Scalar::f32, 16}).make(0).shape() == job::Shape{3, 4});

  check_refused("zero:4", Scalar::f32, "did you mean 'zeros'");
  check_refused("full:4", Scalar::f32, "full:N:V");
  check_refused("zeros:-1", Scalar::f32, "negative");
  check_refused("1,,2", Scalar::f32, "index 1");
  check_refused("iota:257", Scalar::u8, "256 is outside 0..255");
  check_refused("rand:4:3..-3", Scalar::i32, "empty");
  check_refused("rand:4:0..inf", Scalar::f32, "finite");
  check_refused("randn:4", Scalar::i32, "rand:N:LO..HI");
  check_refused("zeros:1e15", Scalar::f32, "of memory");
  check_refused("zeros:4Gx4G", Scalar::f32, "2^64");
}

TEST_CASE("random numbers depend on the seed, the name and the index alone") {
  const auto draw = [](std::string_view text, std::uint64_t seed, std::string_view name) {
    return numbers_of(make(text, Scalar::f32, job::random_key(seed, name)));
  };
  CHECK(draw("rand:3x3", 0, "a").starts_with(draw("rand:5", 0, "a")));
  CHECK(draw("randn:8", 0, "a").starts_with(draw("randn:5", 0, "a")));
  CHECK(draw("rand:5", 0, "a") != draw("rand:5", 0, "b"));
  CHECK(draw("rand:5", 0, "a") != draw("rand:5", 1, "a"));
}

TEST_CASE("random numbers have their distribution") {
  CHECK(range_of(make("rand:10K:-3..3", Scalar::i8)) == "-3 3");
  CHECK(range_of(make("rand:10K:0..255", Scalar::u8)) == "0 255");
  CHECK(range_of(make("rand:10K:-2..-1", Scalar::f8e5m2)) == "-2 -1");
  CHECK(job::summarize(make("rand:1K:-1e308..1e308", Scalar::f64)).infinities == 0);
  const auto moment = [](const Array& array, int order) {
    double sum = 0;
    for (std::size_t i = 0; i < array.count(); ++i) sum += std::pow(detail::to_double(array.at(i)), order);
    return sum / static_cast<double>(array.count());
  };
  CHECK(std::abs(moment(make("rand:64K"), 1) - 0.5) < 0.01);
  CHECK(std::abs(moment(make("rand:64K:2..6", Scalar::f16), 1) - 4) < 0.03);
  CHECK(std::abs(moment(make("randn:64K"), 1)) < 0.02);
  CHECK(std::abs(moment(make("randn:64K"), 2) - 1) < 0.03);
}

TEST_CASE("narrowing keeps what fits and names the first number that doesn't") {
  CHECK(numbers_of(job::converted(make("0.1,nan,-inf", Scalar::f64), Scalar::f32)) == "0.1 nan -inf");
  CHECK(numbers_of(job::converted(make("-2G,7", Scalar::i64), Scalar::i32)) == "-2147483648 7");
  check_error(ErrorCode::bad_argument, {"index 1", "largest f32"},
              [] { (void)job::converted(make("1,-1e39", Scalar::f64), Scalar::f32); });
  check_error(ErrorCode::bad_argument, {"index 2", "2147483648 is outside"},
              [] { (void)job::converted(make("1,2,2G", Scalar::i64), Scalar::i32); });
}

TEST_CASE("a summary counts NaNs apart") {
  for (const Scalar type : {Scalar::f8e5m2, Scalar::f16, Scalar::bf16, Scalar::f32, Scalar::f64}) {
    const Array array = make("nan,-1,-4,inf,2,-nan", type);
    const job::Summary summary = job::summarize(array, 3);
    CHECK(range_of(array) == "-4 inf");
    CHECK(summary.first.size() == 3);
    CHECK(summary.nans == 2);
    CHECK(summary.infinities == 1);
  }
  CHECK(job::summarize(make("448,nan", Scalar::f8e4m3)).infinities == 0);
  CHECK(range_of(make("nan,nan")) == "none");
  CHECK(range_of(make("zeros:0")) == "none");
  CHECK(range_of(make("iota:40000")) == "0 39999");
  CHECK(range_of(make("1,18446744073709551615", Scalar::u64)) == "1 18446744073709551615");
  CHECK(job::count_changed(make("nan,0,1"), make("nan,-0,2")) == 2);
  CHECK(job::count_changed(make("iota:40000"), make("zeros:40000")) == 39999);
}

}  // namespace
}  // namespace cukload::test
