#pragma once

// The words that name an argument, a global or a buffer, and give it a value.

#include "job/spec/argument.hpp"
#include "job/spec/check_spec.hpp"

#include <string_view>

namespace cukload::cli {

/// `[NAME[.FIELD]=][TYPE:]VALUE`. The word that says what kind of value it is, such as `RAND:` or `NULL`, is put in
/// lower case. Names of parameters, macros and files keep their case.
[[nodiscard]] job::ArgumentSpec parse_argument(std::string_view word);

// These throw `bad_option`.
[[nodiscard]] job::ArgumentSpec parse_global(std::string_view word);
[[nodiscard]] job::ExpectSpec parse_expectation(std::string_view word);
[[nodiscard]] job::SaveSpec parse_save(std::string_view word);
/// `[NAME=]X`, as the value of `option`.
[[nodiscard]] job::ToleranceSpec parse_tolerance(std::string_view option, std::string_view word);

}  // namespace cukload::cli
