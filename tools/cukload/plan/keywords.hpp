#pragma once

#include <string>
#include <string_view>

namespace cukload::cli {

/// `[NAME=][TYPE:]VALUE` with the word that says what kind of value it is, such as `RAND:` or `NULL`, in lower case.
/// Names of parameters, macros and files keep their case.
[[nodiscard]] std::string with_lower_case_keyword(std::string_view text);

}  // namespace cukload::cli
