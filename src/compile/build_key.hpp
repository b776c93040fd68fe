#pragma once

#include "compile/cache/cache.hpp"
#include "compile/inputs/unit.hpp"

#include <span>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The cache key for building `units`. The key contains folder paths only if the compiled code would. `output_kind`
/// tells an image from an object, and `target` is the target as the user asked for it.
[[nodiscard]] CacheKey build_key(std::span<const Unit> units, const CompileOptions& options,
                                 std::string_view output_kind, std::string_view target, std::string_view toolkit);

/// Why the result can't be cached. Empty if it can.
[[nodiscard]] std::string why_uncacheable(std::span<const Unit> units);

}  // namespace cukload::detail
