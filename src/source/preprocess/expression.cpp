#include "source/preprocess/expression.hpp"

#include "source/brackets.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

namespace cukload::detail {
namespace {

struct ConditionInteger {
  std::uint64_t bits = 0;
  bool is_unsigned = false;
};
using ConditionValue = std::optional<ConditionInteger>;

ConditionInteger truth(bool holds) { return {.bits = holds ? 1U : 0U}; }

struct ConditionOperator {
  std::string_view spelling;
  int precedence;
};

constexpr auto operators = std::to_array<ConditionOperator>(
    {{"||", 1}, {"or", 1}, {"&&", 2}, {"and", 2}, {"|", 3},  {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},
     {">", 7},  {"<=", 7}, {">=", 7}, {"<<", 8},  {">>", 8}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}});

ConditionValue logical(bool is_or, ConditionValue left, ConditionValue right) {
  const auto decides = [&](const ConditionValue& side) { return side && (side->bits != 0) == is_or; };
  if (decides(left) || decides(right)) return truth(is_or);
  return left && right ? ConditionValue(truth(!is_or)) : std::nullopt;
}

template <class Number>
std::optional<std::uint64_t> ordered(std::string_view op, Number a, Number b) {
  if (op == "<") return a < b;
  if (op == ">") return a > b;
  if (op == "<=") return a <= b;
  if (op == ">=") return a >= b;
  if (op == ">>") return static_cast<std::uint64_t>(a >> (b & 63));
  if (b == 0 || b == static_cast<Number>(-1)) return std::nullopt;
  return static_cast<std::uint64_t>(op == "/" ? a / b : a % b);
}

std::optional<std::uint64_t> arithmetic(std::string_view op, std::uint64_t a, std::uint64_t b, bool is_unsigned) {
  if (op == "==") return a == b;
  if (op == "!=") return a != b;
  if (op == "|") return a | b;
  if (op == "^") return a ^ b;
  if (op == "&") return a & b;
  if (op == "+") return a + b;
  if (op == "-") return a - b;
  if (op == "*") return a * b;
  if (op == "<<") return a << (b & 63U);
  return is_unsigned ? ordered(op, a, b) : ordered(op, static_cast<std::int64_t>(a), static_cast<std::int64_t>(b));
}

ConditionValue apply(const ConditionOperator& op, ConditionValue left, ConditionValue right) {
  if (op.precedence <= 2) return logical(op.precedence == 1, left, right);
  if (!left || !right) return std::nullopt;
  const bool is_unsigned = left->is_unsigned || right->is_unsigned;
  const auto bits = arithmetic(op.spelling, left->bits, right->bits, is_unsigned);
  if (!bits) return std::nullopt;
  return ConditionInteger{.bits = *bits, .is_unsigned = is_unsigned && op.precedence != 6 && op.precedence != 7};
}

class ConditionParser {
public:
  explicit ConditionParser(TokenSpan tokens) : tokens_(tokens) {}

  ConditionValue parse() {
    const ConditionValue value = conditional();
    return is_malformed_ || at_ != tokens_.size() ? std::nullopt : value;
  }

private:
  bool take(std::string_view text) {
    const bool found = at_ < tokens_.size() && tokens_[at_].is(text);
    if (found) ++at_;
    return found;
  }

  /// Calls `read` one level deeper, unless that is too deep.
  template <class Read>
  ConditionValue nested(Read read) {
    constexpr int deepest = 256;
    is_malformed_ = is_malformed_ || depth_ == deepest;
    if (is_malformed_) return std::nullopt;
    ++depth_;
    const ConditionValue value = (this->*read)();
    --depth_;
    return value;
  }

  ConditionValue conditional() {
    const ConditionValue test = binary(1);
    if (!take("?")) return test;
    const ConditionValue yes = nested(&ConditionParser::conditional);
    is_malformed_ = is_malformed_ || !take(":");
    const ConditionValue no = nested(&ConditionParser::conditional);
    if (!test) return std::nullopt;
    return test->bits != 0 ? yes : no;
  }

  ConditionValue binary(int lowest) {
    ConditionValue left = unary();
    while (at_ < tokens_.size()) {
      // The lexer leaves `<=` and `>>` in two pieces.
      std::string text(tokens_[at_].text);
      const bool joins = (text == "<" || text == ">") && at_ + 1 < tokens_.size() &&
                         (tokens_[at_ + 1].is(text) || tokens_[at_ + 1].is("="));
      if (joins) text += tokens_[at_ + 1].text;
      const auto* op = std::ranges::find(operators, text, &ConditionOperator::spelling);
      if (op == operators.end() || op->precedence < lowest) break;
      at_ += joins ? 2 : 1;
      left = apply(*op, left, binary(op->precedence + 1));
    }
    return left;
  }

  ConditionValue unary() {
    if (at_ == tokens_.size()) return std::nullopt;
    const MacroToken& token = tokens_[at_++];
    if (token.is("(")) {
      const ConditionValue value = nested(&ConditionParser::conditional);
      is_malformed_ = is_malformed_ || !take(")");
      return value;
    }
    if (!token.is("!") && !token.is("not") && !token.is("-") && !token.is("+") && !token.is("~")) return primary(token);
    ConditionValue value = nested(&ConditionParser::unary);
    if (!value || token.is("+")) return value;
    if (token.is("!") || token.is("not")) return truth(value->bits == 0);
    value->bits = token.is("-") ? 0 - value->bits : ~value->bits;
    return value;
  }

  ConditionValue primary(const MacroToken& token) {
    if (token.is("true") || token.is("false")) return truth(token.is("true"));
    if (token.kind == TokenKind::literal && token.text.size() == 3)
      return ConditionInteger{.bits = static_cast<unsigned char>(token.text[1])};
    if (at_ < tokens_.size() && tokens_[at_].is("(")) at_ = skip_group(tokens_, at_);
    const auto number = token.kind == TokenKind::number ? parse_integer_literal(token.text) : std::nullopt;
    if (!number) return std::nullopt;
    return ConditionInteger{
        .bits = *number,
        .is_unsigned = *number > INT64_MAX || token.text.find_first_of("uU") != std::string_view::npos};
  }

  TokenSpan tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool is_malformed_ = false;
};

}  // namespace

std::optional<bool> evaluate_condition(TokenSpan tokens) {
  const ConditionValue value = ConditionParser(tokens).parse();
  return value ? std::optional(value->bits != 0) : std::nullopt;
}

}  // namespace cukload::detail
