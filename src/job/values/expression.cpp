#include "job/values/expression.hpp"

#include "image/arguments/scalar_types.hpp"
#include "job/values/arithmetic.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace cukload::job {
namespace {

using detail::contains;
using detail::fail;
using detail::Number;

/// Empty if the value needs an undecided name, or lies in a branch that isn't taken.
using Evaluated = std::optional<Number>;

constexpr std::size_t max_length = 4096;
constexpr int max_depth = 200;

struct BinaryOperator {
  std::string_view text;
  int precedence;
};

/// Those of two characters come first, as the first match is taken.
constexpr auto operators = std::to_array<BinaryOperator>({{"||", 1},
                                                          {"&&", 2},
                                                          {"==", 6},
                                                          {"!=", 6},
                                                          {"<=", 7},
                                                          {">=", 7},
                                                          {"<<", 8},
                                                          {">>", 8},
                                                          {"|", 3},
                                                          {"^", 4},
                                                          {"&", 5},
                                                          {"<", 7},
                                                          {">", 7},
                                                          {"+", 9},
                                                          {"-", 9},
                                                          {"*", 10},
                                                          {"/", 10},
                                                          {"%", 10}});

/// The text, cut to what is near the spot, over a caret.
std::string pointing_at(std::string_view text, std::size_t spot) {
  constexpr std::size_t reach = 50;
  const auto starts_character = [](char c) { return !detail::continues_character(c); };
  std::size_t start = spot - std::min(spot, reach);
  std::size_t end = std::min(text.size(), spot + reach);
  while (start > 0 && !starts_character(text[start])) --start;
  while (end < text.size() && !starts_character(text[end])) ++end;
  std::string before = fmt::format("{}{}", start > 0 ? "..." : "", text.substr(start, spot - start));
  const auto column = static_cast<std::size_t>(std::ranges::count_if(before, starts_character));
  std::string line = fmt::format("{}{}{}", before, text.substr(spot, end - spot), end < text.size() ? "..." : "");
  std::ranges::replace_if(line, detail::is_space, ' ');
  return fmt::format("\n  {}\n  {}^", line, std::string(column, ' '));
}

/// The command line's numbers, and C's with their suffixes. `octal` is for a macro, which the compiler reads too.
Number read_c_literal(std::string_view word, bool octal) {
  std::string digits(word);
  std::erase(digits, '\'');
  const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
  const bool single = !hexadecimal && (digits.ends_with('f') || digits.ends_with('F'));
  digits.erase(digits.find_last_not_of(single ? "fF" : "uUlL") + 1);
  const auto number = parse_number(digits);
  if (!number) fail(ErrorCode::bad_argument, "'{}' is not a number, such as 42, 2.5, 1e6, 0x10 or 1M", word);
  if (octal && !single && digits.starts_with('0') && digits.size() < 22 &&
      digits.find_first_not_of("01234567") == std::string::npos) {
    return Number::of(std::int64_t{std::stoll(digits, nullptr, 8)});
  }
  const double value = detail::to_double(*number);
  const bool has_point = contains(digits, ".") && !contains("KMG", digits.substr(digits.size() - 1));
  const bool is_whole = detail::convert(*number, Scalar::i64).has_value();
  if (single || has_point || (!is_whole && digits.find_first_of("eE.") != std::string::npos && !hexadecimal)) {
    return Number::of(value);
  }
  if (!is_whole) fail(ErrorCode::bad_argument, "{} overflows a 64-bit integer", word);
  return parse_as(digits, Scalar::i64);
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): `max_depth` bounds it.
class Evaluator::Parser {
public:
  Parser(Evaluator& evaluator, std::string_view whole, std::string_view part, Division division)
      : evaluator_(&evaluator), whole_(whole), rest_(part), division_(division) {}

  Evaluated read() {
    if (rest_.size() > max_length) {
      refuse(rest_.substr(max_length), fmt::format("an expression has at most {} characters", max_length));
    }
    const Evaluated result = conditional(true);
    if (!ahead().empty()) refuse(rest_, rest_.starts_with(')') ? "this ')' closes nothing" : "an operator is missing");
    return result;
  }

private:
  [[noreturn]] void refuse(std::string_view spot, std::string_view cause) const {
    const std::vector<std::string>& within = evaluator_->in_progress_;
    fail(ErrorCode::bad_argument, "{}{}{}", within.empty() ? "" : fmt::format("in the value of {}, ", within.back()),
         cause, pointing_at(whole_, static_cast<std::size_t>(spot.data() - whole_.data())));
  }

  template <class Compute>
  [[nodiscard]] Number at(std::string_view spot, const Compute& compute) const {
    try {
      return compute();
    } catch (const Error& error) {
      refuse(spot, error.what());
    }
  }

  std::string_view ahead() {
    while (!rest_.empty() && detail::is_space(rest_.front())) rest_.remove_prefix(1);
    return rest_;
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool accept(char c) { return ahead().starts_with(c) && !take(1).empty(); }

  void expect(char c) {
    if (!accept(c)) refuse(rest_, fmt::format("a '{}' is missing", c));
  }

  void descend() {
    if (++evaluator_->depth_ > max_depth) refuse(rest_, "it is nested too deeply");
  }

  /// Where `live` is false, the text is checked but nothing is computed, so `N ? M/N : 0` is safe.
  Evaluated conditional(bool live) {
    descend();
    Evaluated result = binary(1, live);
    if (accept('?')) {
      const bool first = result && is_true(*result);
      const bool second = result && !first;
      const Evaluated if_true = conditional(live && first);
      expect(':');
      const Evaluated if_false = conditional(live && second);
      result = first ? if_true : if_false;
    }
    --evaluator_->depth_;
    return result;
  }

  Evaluated binary(int least_precedence, bool live) {
    Evaluated left = unary(live);
    while (true) {
      const auto* const found =
          std::ranges::find_if(operators, [&](BinaryOperator o) { return ahead().starts_with(o.text); });
      if (found == operators.end() || found->precedence < least_precedence) return left;
      const std::string_view operation = take(found->text.size());
      const bool is_logic = operation == "&&" || operation == "||";
      const bool settled = is_logic && left && is_true(*left) == (operation == "||");
      const Evaluated right = binary(found->precedence + 1, live && !settled && (!is_logic || left));
      left = settled ? truth(operation == "||") : combine(operation, left, right);
    }
  }

  [[nodiscard]] Evaluated combine(std::string_view operation, const Evaluated& left, const Evaluated& right) const {
    if (!left || !right) return std::nullopt;
    return at(operation, [&, a = *left, b = *right] { return apply_binary(operation, a, b, division_); });
  }

  Evaluated unary(bool live) {
    if (ahead().empty() || !contains("+-!~", rest_.substr(0, 1))) return primary(live);
    const std::string_view operation = take(1);
    descend();
    const Evaluated operand = unary(live);
    --evaluator_->depth_;
    if (!operand) return std::nullopt;
    return at(operation, [&, value = *operand] { return apply_unary(operation.front(), value); });
  }

  /// The length of the number or name ahead.
  [[nodiscard]] std::size_t word_length(bool is_number) const {
    const bool has_exponent = is_number && !rest_.starts_with("0x") && !rest_.starts_with("0X");
    std::size_t length = 0;
    for (char previous = ' '; length < rest_.size(); previous = rest_[length++]) {
      const char c = rest_[length];
      const bool exponent_sign = has_exponent && (c == '-' || c == '+') && (previous == 'e' || previous == 'E');
      if (!detail::is_word(c) && c != '.' && !exponent_sign && (!is_number || c != '\'')) break;
    }
    return length;
  }

  Evaluated primary(bool live) {
    if (accept('(')) {
      const Evaluated result = conditional(live);
      expect(')');
      return result;
    }
    const bool is_number = !rest_.empty() && (detail::is_digit(rest_.front()) || rest_.front() == '.');
    const std::string_view word = take(word_length(is_number));
    if (word.empty()) refuse(word, "a number, a name or a '(' is missing");
    Evaluated result;
    if (is_number) {
      result = at(word, [&] { return read_c_literal(word, is_macro()); });
    } else if (word == "true" || word == "false") {
      result = truth(word == "true");
    } else {
      result = accept('(') ? call(word, live) : named(word, live);
    }
    return live ? result : std::nullopt;
  }

  [[nodiscard]] bool is_macro() const {
    const std::vector<std::string>& within = evaluator_->in_progress_;
    return !within.empty() && !evaluator_->names_->at(within.back()).variable;
  }

  Evaluated call(std::string_view function, bool live) {
    if (!is_function(function)) {
      refuse(function, fmt::format("there is no function '{}', only cdiv, min, max and sizeof", function));
    }
    if (function == "sizeof") return size_in_parentheses();
    Evaluated result = conditional(live);
    if (!accept(',')) refuse(rest_, fmt::format("{0} takes two numbers, as in {0}(N,128)", function));
    result = combine(function, result, conditional(live));
    while (function != "cdiv" && accept(',')) result = combine(function, result, conditional(live));
    expect(')');
    return result;
  }

  Number size_in_parentheses() {
    const std::string_view type = take(ahead().find(')'));
    std::size_t size = size_of_type(type);
    // A macro such as -DT=float.
    if (const auto macro = evaluator_->names_->find(detail::trim(type));
        size == 0 && macro != evaluator_->names_->end()) {
      size = size_of_type(macro->second.text.value_or(""));
    }
    if (size == 0) refuse(type, "sizeof takes a built-in type, such as f32, float or float4");
    expect(')');
    return Number::of(static_cast<std::int64_t>(size));
  }

  [[noreturn]] void refuse_unknown(std::string_view name) const {
    constexpr std::size_t most_listed = 16;
    std::vector<std::string> names;
    for (const auto& entry : *evaluator_->names_) names.push_back(entry.first);
    const std::string cause = fmt::format("'{}' is not a number, a scalar argument or a -D name", name);
    if (const auto meant = detail::closest(name, names))
      refuse(name, fmt::format("{}; did you mean '{}'?", cause, *meant));
    std::erase_if(names, [](const std::string& other) { return other.starts_with("arg") || contains(other, "."); });
    if (names.empty() || names.size() > most_listed) refuse(name, cause);
    refuse(name, fmt::format("{}; the names are {}", cause, detail::join(names, ", ")));
  }

  Evaluated named(std::string_view name, bool live) {
    Evaluator& shared = *evaluator_;
    const auto found = shared.names_->find(name);
    if (found == shared.names_->end()) refuse_unknown(name);
    if (found->second.was_used) *found->second.was_used = true;
    if (!live) return std::nullopt;
    // Each name is worked out once, or macros that each use the next one twice would take for ever.
    if (!shared.known_.contains(name)) shared.known_.emplace(name, work_out(name, found->second));
    const Known& known = shared.known_.find(name)->second;
    if (known.variable) ++shared.variable_uses_;
    return known.value;
  }

  Known work_out(std::string_view name, const NameDefinition& definition) {
    Evaluator& shared = *evaluator_;
    if (!definition.text) {
      if (shared.undecided_.empty()) shared.undecided_ = name;
      return {.value = std::nullopt, .variable = true};
    }
    std::vector<std::string>& within = shared.in_progress_;
    if (const auto start = std::ranges::find(within, name); start != within.end()) {
      refuse(name, fmt::format("{0} depends on itself ({1} -> {0}); give one of them a number", name,
                               detail::join({start, within.end()}, " -> ")));
    }
    const std::size_t uses_before = shared.variable_uses_;
    within.emplace_back(name);
    const Evaluated value = Parser(shared, *definition.text, *definition.text, definition.division).read();
    within.pop_back();
    return {.value = value, .variable = definition.variable || shared.variable_uses_ != uses_before};
  }

  Evaluator* evaluator_;
  std::string_view whole_;
  std::string_view rest_;
  Division division_;
};
// NOLINTEND(misc-no-recursion)

std::optional<Number> Evaluator::evaluate(std::string_view whole, std::string_view part, Division division) {
  depth_ = 0;
  in_progress_.clear();
  return Parser(*this, whole, part, division).read();
}

void define(NameTable& names, std::string_view definition) {
  const std::size_t equals = definition.find('=');
  const std::string_view text = equals == std::string_view::npos ? "1" : definition.substr(equals + 1);
  names[std::string(detail::trim(definition.substr(0, equals)))] = {.text = std::string(text)};
}

std::int64_t evaluate_integer(std::string_view text, const NameTable& names) {
  Evaluator evaluator(names);
  const auto value = evaluator.evaluate(text, text);
  if (!value) fail(ErrorCode::bad_argument, "{} has no value yet; give it one", evaluator.undecided());
  const auto whole = detail::convert(*value, Scalar::i64);
  if (!whole) throw Error(ErrorCode::bad_argument, detail::why_not_converted(*value, Scalar::i64));
  return static_cast<std::int64_t>(whole->bits);
}

bool is_function(std::string_view name) noexcept {
  return name == "cdiv" || name == "min" || name == "max" || name == "sizeof";
}

namespace {

/// Takes a name without its sign, and without the underscores that begin CUDA's own types.
std::size_t size_of_bare(std::string_view bare) {
  if (bare.empty()) return 0;
  if (bare == "unsigned") return sizeof(unsigned);
  if (bare == "long long" || bare == "longlong" || bare == "size_t") return sizeof(long long);
  for (const detail::ScalarType& type : detail::scalar_types) {
    if (type.family == detail::ScalarFamily::unsigned_integer) continue;
    const bool is_cuda_type = type.cxx.starts_with("__") && type.cxx.substr(2) == bare;
    if (is_cuda_type || type.vector_stem == bare || type.cxx_typedef == bare) return type.size;
  }
  return 0;
}

}  // namespace

std::size_t size_of_type(std::string_view name) {
  name = detail::trim(name);
  if (const auto scalar = detail::parse_scalar(name)) return detail::size_of(*scalar);
  for (const std::string_view prefix : {"const ", "std::", "unsigned ", "signed ", "__"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  if (name.starts_with('u') && name != "unsigned") name.remove_prefix(1);
  if (const std::size_t size = size_of_bare(name); size != 0) return size;
  // A vector type, such as float4.
  if (name.empty() || name.back() < '1' || name.back() > '4') return 0;
  return size_of_bare(name.substr(0, name.size() - 1)) * static_cast<std::size_t>(name.back() - '0');
}

}  // namespace cukload::job
