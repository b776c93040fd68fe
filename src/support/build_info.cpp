#include "support/build_info.hpp"

#include "build_id.hpp"

namespace cukload::detail {

std::string_view version() noexcept { return CUKLOAD_VERSION; }

std::string_view build_id() noexcept { return CUKLOAD_BUILD_ID; }

std::string_view build_toolkit() noexcept { return CUKLOAD_BUILD_TOOLKIT; }

}  // namespace cukload::detail
