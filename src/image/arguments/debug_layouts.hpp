#pragma once

#include "image/arguments/debug_info.hpp"
#include "image/arguments/layout.hpp"

#include <string_view>
#include <vector>

namespace cukload::detail {

/// The layout of each of a kernel's parameters, or of a global by itself. Empty if the entries lack that symbol.
[[nodiscard]] std::vector<Layout> layouts_of(const DebugEntries& entries, std::string_view symbol);

}  // namespace cukload::detail
