#include "image/names/cxx_type.hpp"

#include "image/images.hpp"

namespace cukload::test {

TEST_CASE("a demangled type tells its kind, its numbers and its usual spelling") {
  using enum TypeKind;
  const std::vector<std::pair<std::string_view, Type>> rows{
      {"char", {scalar, "char", Scalar::i8}},
      {"long", {scalar, "long", Scalar::i64}},
      {"unsigned long long const", {scalar, "const unsigned long long", Scalar::u64}},
      {"__half", {scalar, "__half", Scalar::f16}},
      {"__nv_fp8_e5m2", {scalar, "__nv_fp8_e5m2", Scalar::f8e5m2}},
      {"float const*", {pointer, "const float*", Scalar::f32, 4, true}},
      {"const float*", {pointer, "const float*", Scalar::f32, 4, true}},
      {"float* restrict", {pointer, "float*", Scalar::f32, 4}},
      {"int const volatile*", {pointer, "const volatile int*", Scalar::i32, 4, true}},
      {"float4*", {pointer, "float4*", Scalar::f32, 16}},
      {"void const*", {pointer, "const void*", Scalar::none, 0, true}},
      {"float const**", {pointer, "const float**", Scalar::none, 8}},
      {"float* const*", {pointer, "float* const*", Scalar::none, 8, true}},
      {"float (*) [4]", {pointer, "float (*) [4]", Scalar::f32, 16}},
      {"int* (*)(int, float)", {pointer, "int* (*)(int, float)"}},
      {"Box<float*> const&", {pointer, "const Box<float*>&", Scalar::none, 0, true}},
      {"dim3", {aggregate, "dim3", Scalar::u32, 12}},
      {"__half2", {aggregate, "__half2", Scalar::f16, 4}},
      {"double4_32a", {aggregate, "double4_32a", Scalar::f64, 32}},
      {"int [4][2]", {aggregate, "int[4][2]", Scalar::i32, 4}},
      {"float2 const [3]", {aggregate, "const float2[3]", Scalar::f32, 8}},
      {"int* [4]", {aggregate, "int* [4]", Scalar::none, 8}},
      {"(anonymous namespace)::Span", {aggregate, "Span"}},
      {"geo::float4", {aggregate, "geo::float4"}},
      {"Box<void (int)>", {aggregate, "Box<void (int)>"}},
      {"std::enable_if<true, int>::type", {unknown, "std::enable_if<true, int>::type"}},
      {"decltype ((1)*(2))", {unknown, "decltype ((1)*(2))"}},
      {"int Span::*", {unknown, "int Span::*"}},
      {"", {}},
  };
  for (const auto& row : rows) {
    const Type type = detail::describe_type(row.first);
    CHECK(type.name == row.second.name);
    CHECK_MESSAGE(type == row.second, row.first);
  }
}

TEST_CASE("only mangled names are demangled") {
  CHECK(detail::demangle("_Z4twinPKf") == "twin(float const*)");
  CHECK_FALSE(detail::demangle("f").has_value());
  CHECK_FALSE(detail::demangle("_Z9cut").has_value());
}

TEST_CASE("a name that is too long, or that doubles at each step, keeps just its front") {
  // Each parameter is a P of two of the one before.
  const auto doubling = [](std::size_t steps) {
    std::string symbol = "_Z4bomb1PIiiE";
    for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ").substr(0, steps)) {
      symbol += std::string("S_IS") + last + "_S" + last + "_E";
    }
    return symbol;
  };
  CHECK(detail::demangle(doubling(1)) == "bomb(P<int, int>, P<P<int, int>, P<int, int> >)");
  CHECK(detail::demangle(doubling(8)).has_value());
  CHECK_FALSE(detail::demangle(doubling(36)).has_value());

  const std::string deep = "_ZN3geo4deepI" + std::string(100'000, 'P') + "iEEvv";
  const Image image = ptx_image(".entry " + doubling(36) + "() {} .entry " + deep + "() {}");
  CHECK(image.kernel("bomb").symbol == doubling(36));
  CHECK(image.kernel("deep").name == "geo::deep<...>");
}

TEST_CASE("a mangled name that disagrees with the parameters gives no types") {
  CHECK(ptx_image(".entry _Z1kif(.param .b32 a) {}").kernel("k").params[0].type == Type{});
  CHECK(ptx_image(".entry _Z1kid(.param .b32 a, .param .b32 b) {}").kernel("k").params[0].type == Type{});
}

}  // namespace cukload::test
