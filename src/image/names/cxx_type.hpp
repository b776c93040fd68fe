#pragma once

#include <cukload/signature.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// A symbol as the C++ runtime's demangler writes it; nothing if it isn't a mangled name.
[[nodiscard]] std::optional<std::string> demangle(std::string_view symbol);

/// Describes a type from its demangled spelling, such as "float const*", "__half", "float4*", "int [4][2]",
/// "geo::Span".
[[nodiscard]] Type describe_type(std::string_view demangled);

}  // namespace cukload::detail
