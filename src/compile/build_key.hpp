#pragma once

#include "compile/cache/cache.hpp"
#include "compile/inputs/unit.hpp"

#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

/// Everything that decides what `units` build to. It names no folder unless the code would.
/// `output_kind` tells an image from an object, and `target` is what was asked for.
[[nodiscard]] CacheKey build_key(std::span<const Unit> units, const CompileOptions& options,
                                 std::string_view output_kind, std::string_view target, std::string_view toolkit);

/// Why no key can stand for the result; empty if one can.
[[nodiscard]] std::string why_uncacheable(std::span<const Unit> units);

}  // namespace cukload::detail
