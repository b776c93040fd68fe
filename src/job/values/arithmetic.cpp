#include "job/values/arithmetic.hpp"

#include "support/fail.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Number;

std::int64_t integer_of(Number number, std::string_view operation) {
  if (!detail::is_floating(number.type)) return static_cast<std::int64_t>(number.bits);
  const auto whole = detail::convert(number, Scalar::i64);
  if (!whole) fail(ErrorCode::bad_argument, "{} takes whole numbers, not {}", operation, to_string(number));
  return static_cast<std::int64_t>(whole->bits);
}

template <class T>
std::optional<Number> ordered(std::string_view operation, T left, T right) {
  if (operation == "min") return Number::of(std::min(left, right));
  if (operation == "max") return Number::of(std::max(left, right));
  if (operation == "==") return truth(left == right);
  if (operation == "!=") return truth(left != right);
  if (operation == "<") return truth(left < right);
  if (operation == "<=") return truth(left <= right);
  if (operation == ">") return truth(left > right);
  if (operation == ">=") return truth(left >= right);
  return std::nullopt;
}

std::optional<std::int64_t> divided(std::string_view operation, std::int64_t left, std::int64_t right) {
  if (right == -1 && operation == "%") return 0;
  if (right == -1 && left == std::numeric_limits<std::int64_t>::min()) return std::nullopt;
  const std::int64_t rest = left % right;
  if (operation == "%") return rest;
  return left / right + (operation == "cdiv" && rest != 0 && (rest > 0) == (right > 0) ? 1 : 0);
}

std::optional<std::int64_t> shifted(std::string_view operation, std::int64_t left, std::int64_t right) {
  if (right < 0 || right > 63) fail(ErrorCode::bad_argument, "a shift is by 0 to 63 bits, not {}", right);
  if (operation == ">>") return left >> right;
  const std::int64_t result = left << right;
  return result >> right == left ? std::optional(result) : std::nullopt;
}

/// Nothing where it overflows.
std::optional<std::int64_t> on_integers(std::string_view operation, std::int64_t left, std::int64_t right) {
  if (operation == "&") return left & right;
  if (operation == "|") return left | right;
  if (operation == "^") return left ^ right;
  if (operation == "<<" || operation == ">>") return shifted(operation, left, right);
  std::int64_t result = 0;
  if (operation == "+") return __builtin_add_overflow(left, right, &result) ? std::nullopt : std::optional(result);
  if (operation == "-") return __builtin_sub_overflow(left, right, &result) ? std::nullopt : std::optional(result);
  if (operation == "*") return __builtin_mul_overflow(left, right, &result) ? std::nullopt : std::optional(result);
  return divided(operation, left, right);
}

/// Nothing for an operation that takes integers only.
std::optional<Number> on_fractions(std::string_view operation, double left, double right) {
  std::optional<double> result;
  if (operation == "+") result = left + right;
  if (operation == "-") result = left - right;
  if (operation == "*") result = left * right;
  if (operation == "/") result = left / right;
  if (!result) return ordered(operation, left, right);
  if (!std::isfinite(*result) && std::isfinite(left) && std::isfinite(right)) {
    fail(ErrorCode::bad_argument, "{} {} {} overflows an f64", left, operation, right);
  }
  return Number::of(*result);
}

}  // namespace

Number apply_unary(char operation, Number operand) {
  if (operation == '!') return truth(!is_true(operand));
  if (operation == '~') return Number::of(~integer_of(operand, "~"));
  return operation == '-' ? apply_binary("*", Number::of(std::int64_t{-1}), operand, Division::whole) : operand;
}

Number apply_binary(std::string_view operation, Number left, Number right, Division division) {
  if (operation == "&&") return truth(is_true(left) && is_true(right));
  if (operation == "||") return truth(is_true(left) || is_true(right));
  if ((operation == "/" || operation == "%" || operation == "cdiv") && !is_true(right)) {
    fail(ErrorCode::bad_argument, "{} is divided by zero", to_string(left));
  }
  if (detail::is_floating(left.type) || detail::is_floating(right.type) ||
      (operation == "/" && division == Division::exact)) {
    if (const auto result = on_fractions(operation, detail::to_double(left), detail::to_double(right))) return *result;
  }
  const std::int64_t first = integer_of(left, operation);
  const std::int64_t second = integer_of(right, operation);
  if (const auto result = ordered(operation, first, second)) return *result;
  const auto result = on_integers(operation, first, second);
  if (!result) fail(ErrorCode::bad_argument, "{} {} {} overflows a 64-bit integer", first, operation, second);
  return Number::of(*result);
}

}  // namespace cukload::job
