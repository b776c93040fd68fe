#pragma once

// What g++, which preprocesses for nvcc, answers when a file asks what the compiler can do.

#include <optional>
#include <string_view>

namespace cukload::detail {

/// The value of a language feature's `__cpp_` macro under a standard such as "c++17", or 0 if the macro is undefined.
/// Nothing if the value isn't known.
[[nodiscard]] std::optional<int> language_feature(std::string_view macro, std::string_view standard);

/// The value of `test(operand)`, as of `__has_cpp_attribute(nodiscard)`. Nothing if that isn't known.
[[nodiscard]] std::optional<int> feature_test(std::string_view test, std::string_view operand);

/// Strips the underscores from a name such as "__packed__".
[[nodiscard]] std::string_view attribute_name(std::string_view word);

}  // namespace cukload::detail
