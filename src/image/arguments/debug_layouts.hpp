#pragma once

#include "image/arguments/debug_info.hpp"
#include "image/arguments/layout.hpp"

#include <string_view>
#include <vector>

namespace cukload::detail {

/// For a kernel's symbol, returns each parameter's layout. For a global's symbol, returns the variable's layout. The
/// result is empty if `entries` lack the symbol.
[[nodiscard]] std::vector<Layout> layouts_of(const DebugEntries& entries, std::string_view symbol);

}  // namespace cukload::detail
