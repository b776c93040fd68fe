#include "support/build_info.hpp"

namespace cukload::detail {

std::string_view version() noexcept { return CUKLOAD_VERSION; }

std::string_view build_toolkit() noexcept { return CUKLOAD_BUILD_TOOLKIT; }

}  // namespace cukload::detail
