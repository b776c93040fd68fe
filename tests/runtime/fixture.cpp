#include "runtime/fixture.hpp"

#include "support/text.hpp"

#include <algorithm>

namespace cukload::test {

WithStandIn::WithStandIn() { stand_in::reset(); }

WithStandIn::~WithStandIn() {
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
  CHECK_EQ(stand_in::live().allocations, 0);
  CHECK_EQ(stand_in::live().modules + stand_in::live().empty_modules, 0);
  CHECK_EQ(stand_in::live().primary_retains, 0);
  CHECK(stand_in::context_stack().empty());
}

const Image& kernels() {
  static const Image image = [] {
    CompileOptions options{.targets = {"sm_90"}};
    for (const char* type : {"bool", "signed char", "unsigned char", "short", "unsigned short", "int", "unsigned int",
                             "long long", "unsigned long long", "__half", "float", "double", "Pair", "float*",
                             "const float*", "void*", "float4*", "Pair*"}) {
      options.instantiate.push_back(std::string("take<") + type + ">");
    }
    return compile(Source::file(project_file("tests/runtime/kernels.cu")), options);
  }();
  return image;
}

const Image& arguments_case() {
  static const Image image = compile(Source::file(case_file("arguments.cu")), {.targets = {"sm_90"}});
  return image;
}

CUstream side_stream() {
  static int place = 0;
  return reinterpret_cast<CUstream>(&place);
}

int driver_version() {
  int version = 0;
  REQUIRE_EQ(cuDriverGetVersion(&version), CUDA_SUCCESS);
  return version;
}

stand_in::Launch last_launch() {
  const stand_in::Record record = stand_in::record();
  return record.launches.at(record.launches.size() - 1);
}

std::size_t count_calls(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::count(stand_in::record().calls, name));
}

std::size_t count_waits() { return count_calls("cuCtxSynchronize") + count_calls("cuStreamSynchronize"); }

std::string unwaited_calls() { return detail::join(stand_in::record().unwaited, " "); }

}  // namespace cukload::test
