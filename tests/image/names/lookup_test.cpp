#include "image/names/lookup.hpp"

#include "image/image_state.hpp"
#include "image/images.hpp"
#include "image/names/canonical.hpp"

namespace cukload::test {
namespace {

std::string entry(const std::string& symbol, const std::string& params = "") {
  return ".entry " + symbol + "(" + params + ") { ret; }\n";
}

}  // namespace

TEST_CASE("the spellings of one type or value compare equal, and no others") {
  using detail::canonical;
  CHECK(canonical("<const half *, true>") == canonical("<__half const*, (bool)1>"));
  CHECK(canonical("<const ::geo::Box<const uint8_t>>") == canonical("<geo::Box<unsigned char const> const>"));
  CHECK(canonical("<long int long, 'a', -0x10L>") == canonical("<long long, (char)97, (short)-16>"));
  CHECK(canonical("<cuda::std::int64_t, struct Span>") == canonical("<long, Span>"));
  CHECK(canonical("long") != canonical("long long"));
  CHECK(canonical("char") != canonical("signed char"));
  CHECK(canonical("const int*") != canonical("int* const"));
  CHECK(canonical("geo::half") != canonical("geo::__half"));
  CHECK(detail::declares("const float *x", canonical("float const*")));
  CHECK(detail::declares("const unsigned n", canonical("unsigned int")));
  CHECK(detail::declares("int (*f)(int)", canonical("int (*)(int)")));
  CHECK_FALSE(detail::declares("unsigned char", canonical("unsigned int")));
  CHECK_FALSE(detail::declares("float* x", canonical("float const*")));
}

TEST_CASE("a base name has no scope and no template arguments") {
  CHECK(detail::base_name("geo::fill<std::pair<int, int>, 7>") == "fill");
  CHECK(detail::base_name("Box<int>::count") == "count");
  CHECK(detail::base_name("plain") == "plain");
}

TEST_CASE("nvcc's prefixes for file-local names are dropped") {
  const Image image = ptx_image(
      ".global .u32 __nv_static_22__6288deb4_4_r_cu__Z1hv_calls;\n"
      ".global .u32 _ZN31_INTERNAL_6288deb4_4_r_cu__Z1hv1n5totalE;\n" +
      entry("__nv_static_22__6288deb4_4_r_cu__Z1hv__Z5localPi", ".param .u64 p"));
  CHECK(image.global("calls").name == "calls");
  CHECK(image.global("total").name == "n::total");
  CHECK(image.kernel("local").signature() == "local(int* p)");
  check_error(ErrorCode::not_found, {"no global 'cals' in k.ptx; did you mean 'calls'?"},
              [&] { static_cast<void>(image.global("cals")); });
}

TEST_CASE("kernels that only their symbols tell apart are selected by symbol") {
  const Image image = ptx_image(entry("_Z4samev") + entry("_ZN12_GLOBAL__N_14sameEv") + entry("_Z4halfv"));
  CHECK(detail::selector(image, image.kernels()[1]) == "_ZN12_GLOBAL__N_14sameEv");
  CHECK(image.kernel("half").symbol == "_Z4halfv");
}

TEST_CASE("a return type that isn't plain void is no part of the name") {
  const Image image = ptx_image(entry("_Z4onlyILi3EENSt9enable_ifIXltT_Li4EEvE4typeEv"));
  CHECK(image.kernels()[0].name == "only<3>");
}

TEST_CASE("a miss on a template says how to get an instance") {
  detail::ImageState state = detail::read_image("fill.cu", ".version 8.0 .target sm_75");
  state.templates = {"geo::fill"};
  const Image image = detail::make_image(state);
  check_error(ErrorCode::not_found, {"CompileOptions::instantiate", "-k 'geo::fill<...>'"},
              [&] { static_cast<void>(image.kernel("fill")); });
  check_error(ErrorCode::not_found, {"-k 'fill<int, 7>'"}, [&] { static_cast<void>(image.kernel("fill<int, 7>")); });
  check_error(ErrorCode::not_found, {"did you mean 'fill'?"}, [&] { static_cast<void>(image.kernel("fil")); });
}

TEST_CASE("ten thousand instances are each found, and a list of them is bounded") {
  std::string text;
  for (int index = 0; index < 10'000; ++index) text += entry("_Z4stepILi" + std::to_string(index) + "EEvv");
  const Image image = ptx_image(text);
  REQUIRE(image.kernels().size() == 10'000);
  for (const KernelInfo& kernel : image.kernels()) CHECK(detail::selector(image, kernel) == kernel.name);
  const std::string message = check_error(ErrorCode::ambiguous, {"10,000 kernels", "and 9,980 more"},
                                          [&] { static_cast<void>(image.kernel("step")); });
  CHECK(message.size() < 1000);
}

}  // namespace cukload::test
