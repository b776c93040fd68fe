#include "job/check/compare.hpp"

#include "harness/check.hpp"
#include "job/check/tolerances.hpp"
#include "job/values/recipe.hpp"

namespace cukload::test {
namespace {

using job::Array;
using job::compare;
using job::Comparison;

Array array_of(std::string_view text, Scalar type = Scalar::f32) {
  return job::ArrayRecipe(text, {.type = type}).make(1);
}

std::string worst_of(const Comparison& found) {
  if (!found.worst) return "none";
  return std::to_string(found.worst->index) + ": " + to_string(found.worst->actual) + " for " +
         to_string(found.worst->expected);
}

TEST_CASE("the worst mismatch is the one furthest outside the tolerance") {
  const Comparison found = compare(array_of("1009,2,4,0.25"), array_of("1000,1,1,0"), {.rtol = 0.01, .atol = 0.25});
  CHECK_EQ(found.mismatches, 2);
  CHECK_EQ(worst_of(found), "2: 4 for 1");
  CHECK_EQ(found.max_difference, 9);
}

TEST_CASE("a NaN matches only a NaN, and an infinity only itself") {
  const job::ToleranceRule loose{.rtol = 10, .atol = 1e30};
  CHECK(compare(array_of("nan,inf,-inf,-0"), array_of("nan,inf,-inf,0", Scalar::f64), {}).passed());
  const Comparison found = compare(array_of("1,nan,inf,1,1"), array_of("1,1,-inf,nan,inf"), loose);
  CHECK_EQ(found.mismatches, 4);
  CHECK_EQ(found.unexpected_nans, 1);
  CHECK_EQ(worst_of(found), "1: nan for 1");
}

TEST_CASE("neither side is rounded") {
  const job::ToleranceRule exact = job::default_tolerance(Scalar::i64);
  CHECK_FALSE(
      compare(array_of("9007199254740993", Scalar::i64), array_of("9007199254740992", Scalar::i64), exact).passed());
  CHECK_FALSE(compare(array_of("-1", Scalar::i64), array_of("18446744073709551615", Scalar::u64), exact).passed());
  CHECK_FALSE(compare(array_of("2", Scalar::i32), array_of("2.25"), exact).passed());
  CHECK_FALSE(compare(array_of("2048", Scalar::f16), array_of("2049"), {}).passed());
}

TEST_CASE("each floating type's default allows for rounding to it, and not for much more") {
  const Array exact = array_of("rand:70000:1..4", Scalar::f64);
  for (const Scalar type : {Scalar::f32, Scalar::f16, Scalar::bf16, Scalar::f8e4m3, Scalar::f8e5m2}) {
    CHECK(compare(job::converted(exact, type), exact, job::default_tolerance(type)).passed());
    CHECK_FALSE(compare(array_of("3", type), array_of("2"), job::default_tolerance(type)).passed());
  }
}

bool agrees(const Array& actual, const Array& expected) {
  return compare(actual, expected, job::default_tolerance(actual.type())).passed();
}

TEST_CASE("the default follows the reference's typical magnitude, and huge values don't loosen it") {
  CHECK_FALSE(agrees(array_of("full:100:1.14e-9"), array_of("full:100:1e-9")));
  CHECK(agrees(array_of("1000,-2000,3000,0.01"), array_of("1000,-2000,3000,0")));
  CHECK_FALSE(agrees(array_of("1,-2,1e30,2e30,0.01"), array_of("1,-2,1e30,2e30,1e-3")));
  CHECK_FALSE(agrees(array_of("1,2,-1e9,-1e9,-1e9,-1e9"), array_of("1,2.01,-1e9,-1e9,-1e9,-1e9")));
  CHECK_FALSE(agrees(array_of("1e-20"), array_of("0")));
  CHECK_EQ(compare(array_of("3.3,4.4"), array_of("3,4"), {}).relative_error, doctest::Approx(0.1));
}

TEST_CASE("nor does a mask, or a lone huge value among zeros") {
  Array scores = array_of("randn:1000");
  Array wrong = array_of("randn:1000");
  const Array masked = array_of("rand:1000:-10004..-9996");
  for (std::size_t index = 300; index < 1000; ++index) {
    for (Array* array : {&scores, &wrong}) array->set(index, masked.at(index));
  }
  wrong.set(0, array_of("0.01", Scalar::f32).at(0));
  scores.set(0, array_of("0.02").at(0));
  CHECK_FALSE(agrees(wrong, scores));

  Array sparse = array_of("zeros:1000");
  Array ones = array_of("ones:1000");
  for (Array* array : {&sparse, &ones}) array->set(7, array_of("1e9").at(0));
  CHECK_FALSE(agrees(ones, sparse));
}

TEST_CASE("the start of a running sum gets little of it") {
  Array sums = array_of("iota:100000");
  sums.set(3, array_of("4").at(0));
  CHECK_FALSE(agrees(sums, array_of("iota:100000")));
}

TEST_CASE("a reference that the type can't tell from zeros proves nothing, unless a tolerance was typed") {
  const Array tiny = array_of("full:10:6e-8", Scalar::f16);
  CHECK_FALSE(agrees(tiny, tiny));
  CHECK(compare(tiny, tiny, {.atol = 1}).passed());
  CHECK(agrees(array_of("zeros:10"), array_of("zeros:10")));
}

TEST_CASE("one number stands for all, and a mismatch has coordinates") {
  Array actual = array_of("ones:50x100");
  actual.set(4203, array_of("7").at(0));
  const Comparison found = compare(actual, array_of("1"), {});
  CHECK_EQ(found.mismatches, 1);
  CHECK_EQ(worst_of(found), "4203: 7 for 1");
  CHECK(found.worst.value_or(job::Mismatch{}).coordinates == std::vector<std::size_t>{42, 3});
  CHECK_THROWS_AS((void)compare(actual, array_of("1,1"), {}), Error);
}

TEST_CASE("a reference that zeros would match is noticed") {
  Array small = array_of("full:5000:1e-6");
  CHECK(compare(small, small, {.atol = 1e-5}).zeros_would_pass);
  CHECK_FALSE(compare(small, small, {.atol = 1e-7}).zeros_would_pass);
  small.set(4999, array_of("1").at(0));
  CHECK_FALSE(compare(small, small, {.atol = 1e-5}).zeros_would_pass);
}

}  // namespace
}  // namespace cukload::test
