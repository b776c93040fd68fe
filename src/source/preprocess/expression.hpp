#pragma once

#include "source/macros.hpp"

#include <optional>
#include <span>

namespace cukload::detail {

/// The truth of an `#if` expression whose macros are expanded, and whose undefined names are replaced by 0.
/// Any word that is left has an unknown value. Nothing if the result depends on one, or the expression is malformed.
[[nodiscard]] std::optional<bool> evaluate_condition(TokenSpan tokens);

}  // namespace cukload::detail
