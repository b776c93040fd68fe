#include "job/plan/arguments/expand.hpp"

#include "job/plan/arguments/field_values.hpp"
#include "job/plan/arguments/tensor.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/split.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::job {
namespace {

using detail::contains;
using detail::fail;

constexpr auto nowhere = std::string_view::npos;

bool is_name_part(char c) { return detail::is_word(c) || c == '.'; }

std::string_view leading_word(std::string_view text) {
  return {text.begin(), std::ranges::find_if_not(text, is_name_part)};
}

class Expander {
public:
  Expander(std::string_view whole, const NameTable& names) : whole_(whole), names_(&names), evaluator_(names) {}

  void value(const ValueTarget& target) {
    const TypedText typed = split_type(whole_);
    const Scalar type = typed.type == Scalar::none ? target.type.scalar : typed.type;
    if (is_data_file(typed.value)) return;
    if (const std::optional<FieldTexts> fields = split_fields(target, whole_)) {
      for (const Field& field : fields->given) {
        const std::string_view text = split_type(field.text).value;
        if (!enumerator_value(*field.layout, text)) item(text, field.layout->type.scalar);
      }
    } else if (is_generator(typed.value)) {
      generator(typed.value, type);
    } else if (typed.value.starts_with(tensor_prefix)) {
      if (const auto parts = split_outside(typed.value, ':'); parts.size() > 2) shape(parts[2]);
    } else if (target.type.kind != TypeKind::pointer || may_be_list(typed.value)) {
      items(target);
    }
  }

  void integers() {
    for (const std::string_view part : split_outside(whole_, ',')) shape(part);
  }

  Expansion finish() && {
    result_.text += whole_.substr(copied_);
    result_.undecided = evaluator_.undecided();
    result_.uses_variables = evaluator_.variable_uses() != 0;
    return std::move(result_);
  }

private:
  /// Other text, such as a file with the wrong ending, is left as it is for the error that lists the forms of a buffer.
  [[nodiscard]] bool may_be_list(std::string_view text) const {
    const std::string_view word = leading_word(text);
    if (word.empty()) return !text.starts_with('/') && !text.starts_with("~/");
    return is_operand(word) || is_function(word) || contains(text, ",");
  }

  [[nodiscard]] bool is_operand(std::string_view word) const {
    return names_->contains(word) || parse_number(word).has_value();
  }

  /// Parts are replaced from left to right.
  void number(std::string_view part, Division division = Division::whole) {
    const std::string_view bare = detail::trim(part);
    if (bare.empty() || (parse_number(bare) && !names_->contains(bare))) return;
    const auto value = evaluator_.evaluate(whole_, part, division);
    if (!value) return;
    std::string digits = to_string(*value);
    // Where the image knows no type, it is the spelling that makes a number a float.
    if (detail::is_floating(value->type) && digits.find_first_of(".en") == nowhere) digits += ".0";
    const auto start = static_cast<std::size_t>(part.data() - whole_.data());
    result_.text += whole_.substr(copied_, start - copied_);
    result_.text += digits;
    copied_ = start + part.size();
  }

  /// How much of `word` goes before an x between extents: the longest name or number that can, or else all of it.
  [[nodiscard]] std::size_t operand_length(std::string_view word, bool before_parenthesis) const {
    constexpr std::size_t longest = 256;
    if (is_operand(word) || (before_parenthesis && is_function(word))) return word.size();
    for (std::size_t x = word.rfind('x', longest); x != nowhere && x != 0; x = word.rfind('x', x - 1)) {
      if (is_operand(word.substr(0, x))) return x;
    }
    return word.size();
  }

  /// An x separates extents where it follows an operand, so `max_len` and `0x10` stay whole.
  void shape(std::string_view text) {
    std::size_t start = 0;
    int depth = 0;
    bool after_operand = false;
    for (std::size_t at = 0; at < text.size();) {
      const char c = text[at];
      if (c == 'x' && after_operand && depth == 0) {
        number(text.substr(start, at - start));
        start = ++at;
        after_operand = false;
      } else if (is_name_part(c)) {
        const std::string_view word = leading_word(text.substr(at));
        at += operand_length(word, text.substr(at + word.size()).starts_with('('));
        after_operand = true;
      } else {
        depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
        if (!detail::is_space(c)) after_operand = c == ')';
        ++at;
      }
    }
    number(text.substr(start));
  }

  void generator(std::string_view text, Scalar type) {
    const std::vector<std::string_view> parts = split_outside(text, ':');
    if (parts.size() > 1) shape(parts[1]);
    result_.size_uses_variables = evaluator_.variable_uses() != 0;
    if (parts.size() < 3) return;
    const std::size_t dots = parts[2].find("..");
    number(parts[2].substr(0, dots), division_for(type));
    if (dots != nowhere) number(parts[2].substr(dots + 2), division_for(type));
  }

  /// Expands a scalar, or the items of a list or struct. An item with no TYPE has the previous item's.
  void items(const ValueTarget& target) {
    const Type& declared = target.type;
    const bool may_be_enum =
        declared.kind == TypeKind::aggregate ||
        (!declared.name.empty() && declared.kind == TypeKind::scalar && size_of_type(declared.name) == 0);
    Scalar type = declared.scalar;
    for (const std::string_view each : split_outside(whole_, ',')) {
      const auto [given, text] = split_type(detail::trim(each));
      if (given != Scalar::none) type = given;
      const bool is_unknown_word = std::ranges::all_of(text, detail::is_word) && !names_->contains(text);
      if (!may_be_enum || !is_unknown_word) item(text, type);
    }
  }

  void item(std::string_view text, Scalar type) {
    if (text.starts_with('@')) {
      if (const std::size_t plus = text.find('+'); plus != nowhere) number(text.substr(plus + 1));
    } else if (is_one_number(text)) {
      number(text, division_for(type));
    }
  }

  std::string_view whole_;
  const NameTable* names_;
  Evaluator evaluator_;
  Expansion result_;
  std::size_t copied_ = 0;
};

}  // namespace

Expansion expand_value(const ValueTarget& target, std::string_view text, const NameTable& names) {
  Expander expander(text, names);
  try {
    expander.value(target);
  } catch (const Error& error) {
    constexpr std::size_t longest_quoted = 80;
    fail(error.code(), "can't use {} for {}: {}",
         text.size() > longest_quoted ? "the value" : fmt::format("'{}'", text), target.label(), error.what());
  }
  return std::move(expander).finish();
}

Expansion expand_integers(std::string_view text, const NameTable& names) {
  Expander expander(text, names);
  expander.integers();
  return std::move(expander).finish();
}

std::string expanded(const ValueTarget& target, std::string_view text, const NameTable& names) {
  Expansion expansion = expand_value(target, text, names);
  if (!expansion.undecided.empty()) {
    fail(ErrorCode::bad_argument, "can't use '{}' for {}: {} is left to the GPU; give it a value", text, target.label(),
         expansion.undecided);
  }
  return std::move(expansion.text);
}

std::vector<std::string_view> split_outside(std::string_view text, char separator) {
  return detail::split_outside_brackets(text, {&separator, 1},
                                        {.angles = detail::AngleBrackets::never, .trims = false});
}

bool is_one_number(std::string_view value) {
  return !value.empty() && value != "null" && !contains("@[{", value.substr(0, 1)) && !is_generator(value) &&
         !is_data_file(value) && split_outside(value, ',').size() == 1 && split_outside(value, ':').size() == 1;
}

Division division_for(Scalar type) noexcept { return detail::is_floating(type) ? Division::exact : Division::whole; }

}  // namespace cukload::job
