#include "image/images.hpp"
#include "image/names/lookup.hpp"

namespace cukload::test {

TEST_CASE("a prebuilt kernel is found by the name that a person would type") {
  const Image image = built_image("names.cubin");
  const std::vector<std::pair<std::string_view, std::string_view>> rows{
      {"plain", "plain(int*)"},
      {" ::plain ", "plain(int*)"},
      {"_Z5plainPi", "plain(int*)"},
      {"outer :: plain", "outer::plain(int*)"},
      {"file_local", "file_local(int*)"},
      {"hidden", "hidden(int*)"},
      {"(anonymous namespace)::hidden", "hidden(int*)"},
      {"geo::nested", "geo::nested(int*)"},
      {"nested(float*)", "outer::geo::nested(float*)"},
      {"twin(int*)", "twin(int*)"},
      {"twin( float * __restrict__ const out )", "twin(float*)"},
      {"__global__ void twin(int32_t out[])", "twin(int*)"},
      {"fill<int,7>", "fill<int, 7>(int*)"},
      {"fill < signed , 0x7 >", "fill<int, 7>(int*)"},
      {"fill<std::int32_t, (int)7>(int*)", "fill<int, 7>(int*)"},
      {"fill<int>", "fill<int, 7>(int*)"},
      {"fill<size_t,-1>", "fill<unsigned long, -1>(unsigned long*)"},
      {"fill<long unsigned int, -1>", "fill<unsigned long, -1>(unsigned long*)"},
      {"once", "once<unsigned int, 7u>(unsigned int*)"},
      {"once<unsigned,7>", "once<unsigned int, 7u>(unsigned int*)"},
      {"flag<true>", "flag<true>()"},
      {"flag<1>(void)", "flag<1>()"},
      {"flag<(bool)0>", "flag<false>()"},
  };
  for (const auto& row : rows) CHECK(image.kernel(row.first).signature() == row.second);
}

TEST_CASE("each kernel's selector is short, and finds it again") {
  const Image image = built_image("names.cubin");
  for (const KernelInfo& kernel : image.kernels()) CHECK(&image.kernel(detail::selector(image, kernel)) == &kernel);
  CHECK(detail::selector(image, image.kernel("once<unsigned, 7>")) == "once");
  CHECK(detail::selector(image, image.kernel("_Z4twinPi")) == "twin(int*)");
  CHECK(detail::selector(image, image.kernel("outer::plain")) == "outer::plain");
}

TEST_CASE("a miss or an ambiguity lists the candidates") {
  const auto find = [](std::string_view name) {
    return [name] { static_cast<void>(built_image("names.cubin").kernel(name)); };
  };
  check_error(ErrorCode::not_found, {"no kernel 'plian' in names.cubin; did you mean 'plain'?", "\n  geo::nested"},
              find("plian"));
  check_error(ErrorCode::not_found, {"\n  twin(int*)", "\n  twin(float*)"}, find("twin(const float*)"));
  check_error(ErrorCode::not_found, {"\n  fill<int, 7>"}, find("fill<int, 70>"));
  check_error(ErrorCode::not_found, {"\n  geo::nested"}, find("::nested"));
  for (const std::string_view name : {"", "::", "(", ")", "<", "fill<", "twin(", "twin(,)", "twin((*))", "ain"}) {
    check_error(ErrorCode::not_found, {"no kernel"}, find(name));
  }
  check_error(ErrorCode::ambiguous, {"'twin' names 2 kernels", "\n  twin(int*)", "\n  twin(float*)"}, find("twin"));
  check_error(ErrorCode::ambiguous, {"\n  geo::nested", "\n  outer::geo::nested"}, find("nested"));
  check_error(ErrorCode::ambiguous, {"\n  fill<int, 7>", "\n  fill<unsigned long, -1>"}, find("fill"));
}

TEST_CASE("a type that depends on a template argument is unknown, unless it is a pointer") {
  const Image image = built_image("names.cubin");
  CHECK(image.kernel("dependent").params[0].type == Type{.name = "Options::Value"});
  CHECK(image.kernel("dependent").params[1].type == Type{TypeKind::pointer, "Options::Value*"});
}

}  // namespace cukload::test
