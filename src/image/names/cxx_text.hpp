#pragma once

// C++ names and types as text, whether a demangler or a person wrote them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

struct FunctionText {
  std::string_view name{};                       ///< Qualified, with template arguments.
  std::optional<std::string_view> parameters{};  ///< What stands between the parentheses, if there are any.
};

/// Takes "void geo::fill<int, 7>(int*)" apart. The return type and the parameter list may be missing.
[[nodiscard]] FunctionText split_function(std::string_view text);

/// Removes the parts of a name that can't be written in source: anonymous namespaces, nvcc's scope for file-local
/// names, and ABI tags.
[[nodiscard]] std::string without_hidden_scopes(std::string_view text);

}  // namespace cukload::detail
