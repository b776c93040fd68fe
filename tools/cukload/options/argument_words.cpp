#include "options/argument_words.hpp"

#include "job/plan/arguments/fields.hpp"
#include "job/values/number.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

namespace cukload::cli {
namespace {

/// Just past `NAME=`, or 0 if the word doesn't begin so.
std::size_t value_start(std::string_view word) {
  const std::size_t equals = word.find('=');
  const std::string_view name = word.substr(0, equals);
  const bool is_named = equals != std::string_view::npos && !name.empty() && !detail::is_digit(name.front()) &&
                        std::ranges::all_of(name, detail::is_word);
  return is_named ? equals + 1 : 0;
}

std::string with_lower_case_keyword(std::string_view text) {
  const std::string_view value = job::split_type(text.substr(value_start(text))).value;
  const std::size_t colon = value.find(':');
  const std::string word = detail::lower_case(value.substr(0, colon));
  const bool takes_more = job::is_generator(word) || word == "hex" || word == "tex" || word == "tma";
  if (job::is_data_file(value) || !(colon == std::string_view::npos ? word == "null" : takes_more))
    return std::string(text);

  std::string folded(text);
  const std::size_t start = text.size() - value.size();
  folded.replace(start, word.size(), word);
  // As in 512X512. Where the shape has a name in it, an X may be part of that.
  const std::size_t end = std::min(folded.find(':', start + word.size() + 1), folded.size());
  if (job::is_generator(word) && folded.find_first_not_of("0123456789xXkKmMgG", start + word.size() + 1) >= end) {
    for (std::size_t at = start + word.size() + 2; at + 1 < end; ++at) {
      if (folded[at] == 'X' && detail::is_digit(folded[start + word.size() + 1]) && detail::is_digit(folded[at + 1]))
        folded[at] = 'x';
    }
  }
  return folded;
}

std::pair<std::string, std::string> split_assignment(std::string_view word, std::string_view usage) {
  const std::size_t equals = word.find('=');
  if (equals == 0 || equals == std::string_view::npos || equals + 1 == word.size()) {
    detail::fail(ErrorCode::bad_option, "can't read '{}'; write {}", word, usage);
  }
  return {std::string(word.substr(0, equals)), std::string(word.substr(equals + 1))};
}

}  // namespace

job::ArgumentSpec parse_argument(std::string_view word) {
  const std::string text = with_lower_case_keyword(word);
  const std::size_t dot = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:");
  if (dot != std::string::npos && dot > 0 && text[dot] == '.' && !job::is_data_file(text)) {
    if (const std::size_t length = job::field_path_length(std::string_view(text).substr(dot + 1)); length > 0) {
      return {
          .name = text.substr(0, dot), .value = text.substr(dot + length + 2), .field = text.substr(dot + 1, length)};
    }
  }
  const std::size_t start = value_start(text);
  return {.name = text.substr(0, start == 0 ? 0 : start - 1), .value = text.substr(start)};
}

job::ArgumentSpec parse_global(std::string_view word) {
  if (job::ArgumentSpec argument = parse_argument(word); !argument.field.empty()) return argument;
  // A global's name may be qualified.
  auto [name, value] = split_assignment(with_lower_case_keyword(word), "--set GLOBAL=VALUE");
  return {.name = std::move(name), .value = std::move(value)};
}

job::ExpectSpec parse_expectation(std::string_view word) {
  auto [name, value] = split_assignment(with_lower_case_keyword(word), "--expect NAME=VALUE");
  return {.name = std::move(name), .value = std::move(value)};
}

job::SaveSpec parse_save(std::string_view word) {
  auto [name, file] = split_assignment(word, "--save NAME=FILE.npy");
  return {.name = std::move(name), .file = std::move(file)};
}

job::ToleranceSpec parse_tolerance(std::string_view option, std::string_view word) {
  const std::size_t equals = word.find('=');
  const bool is_named = equals != std::string_view::npos;
  const auto number = job::parse_number(is_named ? word.substr(equals + 1) : word);
  const double value = number && number->type != Scalar::boolean ? detail::to_double(*number) : -1;
  if (equals == 0 || !std::isfinite(value) || value < 0) {
    detail::fail(ErrorCode::bad_option,
                 "can't use {0} '{1}': a tolerance is a finite number that isn't negative; write {0} 1e-3, or {0} "
                 "NAME=1e-3 for one buffer",
                 option, word);
  }
  return {.name = std::string(is_named ? word.substr(0, equals) : ""), .value = value, .text = std::string(word)};
}

}  // namespace cukload::cli
