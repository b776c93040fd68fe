#pragma once

// The operators of expressions, on an i64 or an f64. Each throws `bad_argument` with the cause alone.

#include "job/values/expression.hpp"

#include <string_view>

namespace cukload::job {

[[nodiscard]] inline detail::Number truth(bool value) noexcept {
  return detail::Number::of(std::int64_t{value ? 1 : 0});
}

[[nodiscard]] inline bool is_true(detail::Number number) noexcept { return detail::to_double(number) != 0; }

/// `operation` is one of `+ - ! ~`.
[[nodiscard]] detail::Number apply_unary(char operation, detail::Number operand);

/// `operation` is one of C's binary operators, or `cdiv`, `min` or `max`.
[[nodiscard]] detail::Number apply_binary(std::string_view operation, detail::Number left, detail::Number right,
                                          Division division);

}  // namespace cukload::job
