#include "job/values/number.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace cukload::job {
namespace {

using detail::fail;
using detail::Number;

static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold every 64-bit integer");

/// A number as it was written, before it is given a type.
struct Literal {
  long double wide = 0;
  double nearest = 0;  ///< Read by itself, because by way of `wide` it would be rounded twice.
  bool digits_only = false;
};

template <class T, class... Format>
bool read_whole(std::string_view text, T& value, Format... format) noexcept {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return error == std::errc{} && end == text.data() + text.size();
}

std::optional<Literal> read_magnitude(std::string_view text) noexcept {
  if (text.empty() || text.front() == '-') return std::nullopt;
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (std::uint64_t whole = 0; hexadecimal ? read_whole(text.substr(2), whole, 16) : read_whole(text, whole)) {
    return Literal{static_cast<long double>(whole), static_cast<double>(whole), true};
  }
  Literal literal;
  // For a long double, libstdc++ 12 reads on to a NUL, past the end that it is given.
  if (!read_whole(std::string(text), literal.wide)) return std::nullopt;
  if (!read_whole(text, literal.nearest)) literal.nearest = static_cast<double>(literal.wide);
  return literal;
}

std::optional<Literal> read_literal(std::string_view text) noexcept {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t suffix =
      text.empty() ? std::string_view::npos : std::string_view("kmg").find(detail::lower_case_letter(text.back()));
  double scale = negative ? -1 : 1;
  if (suffix != std::string_view::npos) {
    scale *= static_cast<double>(std::uint64_t{1024} << (10 * suffix));
    text.remove_suffix(1);
  }
  auto literal = read_magnitude(text);
  if (!literal) return std::nullopt;
  literal->wide *= scale;
  literal->nearest *= scale;
  return literal;
}

bool is_whole(long double value) noexcept { return std::isfinite(value) && std::trunc(value) == value; }

std::optional<Number> as_integer(long double value) noexcept {
  if (!is_whole(value) || value < -0x1p63L || value >= 0x1p64L) return std::nullopt;
  return value < 0x1p63L ? Number::of(static_cast<std::int64_t>(value)) : Number::of(static_cast<std::uint64_t>(value));
}

std::optional<Number> as_truth(std::string_view text) noexcept {
  const auto is = [&](std::string_view word) {
    return std::ranges::equal(word, text, {}, {}, detail::lower_case_letter);
  };
  if (!is("true") && !is("false")) return std::nullopt;
  return Number{.type = Scalar::boolean, .bits = is("true") ? 1U : 0U};
}

Number read_for(std::string_view text, Scalar type) {
  if (const auto truth = as_truth(text)) return *truth;
  const auto literal = read_literal(text);
  if (!literal) fail(ErrorCode::bad_argument, "'{}' is not a number, such as 42, -2.5, 1e6, 0x10, true or 1M", text);
  const auto integer = as_integer(literal->wide);
  if (detail::is_floating(type)) {
    if (std::isfinite(literal->wide) && !std::isfinite(literal->nearest)) {
      fail(ErrorCode::bad_argument, "{} is beyond the largest {}", text, to_string(type));
    }
    // An integer has no negative zero.
    return integer && literal->wide != 0 ? *integer : Number::of(literal->nearest);
  }
  if (!is_whole(literal->wide)) fail(ErrorCode::bad_argument, "{} is not a whole number", text);
  if (!integer) fail(ErrorCode::bad_argument, "{} is outside the range of every 64-bit integer", text);
  return *integer;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) noexcept {
  text = detail::trim(text);
  if (const auto truth = as_truth(text)) return truth;
  const auto literal = read_literal(text);
  if (!literal || std::isfinite(literal->wide) != std::isfinite(literal->nearest)) return std::nullopt;
  const auto integer = literal->digits_only ? as_integer(literal->wide) : std::nullopt;
  return integer.value_or(Number::of(literal->nearest));
}

Number parse_as(std::string_view text, Scalar type) {
  const Number number = read_for(detail::trim(text), type);
  const auto result = detail::convert(number, type);
  if (!result) throw Error(ErrorCode::bad_argument, detail::why_not_converted(number, type));
  return *result;
}

std::uint64_t parse_count(std::string_view text) {
  const auto literal = read_literal(detail::trim(text));
  if (!literal) fail(ErrorCode::bad_argument, "'{}' is not a whole number, such as 1000, 1e6 or 64K", text);
  if (literal->wide < 0) fail(ErrorCode::bad_argument, "{} is negative", text);
  return parse_as(text, Scalar::u64).bits;
}

}  // namespace cukload::job
