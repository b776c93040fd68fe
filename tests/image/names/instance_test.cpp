// Names of template instances, from host types and values.

#include <cukload/instance.hpp>

#include "harness/stored_values.hpp"

#include <array>
#include <climits>
#include <string>
#include <utility>
#include <vector>

namespace cukload::test {
namespace {

enum class Shade : unsigned char { dark, light };
struct Pixel;
template <auto Size>
struct Sized;

TEST_CASE("types and values are spelled as device code spells them") {
  CHECK_EQ(instance("scale", type<float>, 4), "scale<float, 4>");
  CHECK_EQ(instance("k"), "k<>");
  CHECK_EQ(instance("k", type<unsigned long>, type<long long>, type<const short*>, type<unsigned long long&>),
           "k<unsigned long, long long, const short*, unsigned long long&>");
  CHECK_EQ(instance("k", true, 4U, -4L, std::size_t{4}, short{4}, 'a'), "k<true, 4u, -4l, 4ul, (short)4, (char)97>");
  CHECK_EQ(instance("k", Shade::light, type<Pixel>), "k<(cukload::test::Shade)1, cukload::test::Pixel>");
  CHECK_EQ(instance("k", "__half", instance("Pair", type<int>)), "k<__half, Pair<int>>");
  CHECK_EQ(instance("k", typeid(std::array<unsigned long, 2>)), "k<std::array<unsigned long, 2ul>>");
  CHECK_EQ(instance("k", type<Sized<5UL>>, type<Sized<short{3}>*>),
           "k<cukload::test::Sized<5ul>, cukload::test::Sized<(short)3>*>");
  const std::vector<TemplateArgument> gathered{type<int>, 7};
  CHECK_EQ(instance("k", gathered), "k<int, 7>");
}

TEST_CASE("each value keeps its type and its size in the compiled instance") {
  const Source source = text(R"(
template <class T, class U> struct Same { static constexpr int value = 0; };
template <class T> struct Same<T, T> { static constexpr int value = 1; };
template <class T, auto V> __global__ void k(int* out) { out[0] = Same<T, decltype(V)>::value; out[1] = V < 0 ? 2 : 3; }
)");
  const auto check_value = [&]<class T>(T value) {
    const std::string name = instance("k", type<T>, value);
    const Image image = ptx_of(source, {.instantiate = {name}});
    CHECK_MESSAGE(stored_by(image).ends_with(std::cmp_less(value, 0) ? ": 1 2" : ": 1 3"), name);
    CHECK(image.warnings().empty());
  };
  check_value(INT_MIN);
  check_value(LONG_MIN);
  check_value(ULLONG_MAX);
  check_value(static_cast<signed char>(-3));
}

}  // namespace

}  // namespace cukload::test
