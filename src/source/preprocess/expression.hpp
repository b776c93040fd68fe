#pragma once

#include "source/macros.hpp"

#include <optional>
#include <span>

namespace cukload::detail {

/// The value of an `#if` expression, after macros are expanded and undefined names are replaced by 0. Any remaining
/// word has an unknown value. Nothing if the result depends on such a word, or the expression is malformed.
[[nodiscard]] std::optional<bool> evaluate_condition(TokenSpan tokens);

}  // namespace cukload::detail
