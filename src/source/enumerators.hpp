#pragma once

#include "source/outline.hpp"
#include "support/enumerator.hpp"

#include <span>
#include <vector>

namespace cukload::detail {

/// The enumerators of every named enum at namespace or class scope.
[[nodiscard]] std::vector<Enumerator> find_enumerators(TokenSpan tokens, std::span<const Entity> entities);

}  // namespace cukload::detail
