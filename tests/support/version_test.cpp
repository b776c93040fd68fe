#include <cukload/version.hpp>

#include "harness/check.hpp"
#include "support/toolkit/build_info.hpp"

#include <fmt/core.h>

namespace cukload {

TEST_CASE("the version macros are those of the CMake project") {
  CHECK_EQ(fmt::format("{}.{}.{}", CUKLOAD_VERSION_MAJOR, CUKLOAD_VERSION_MINOR, CUKLOAD_VERSION_PATCH),
           std::string(detail::version()));
}

}  // namespace cukload
