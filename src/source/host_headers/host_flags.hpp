#pragma once

// nvcc's host compiler preprocesses device code too, so device code sees the macros that its options define.

#include <string_view>

namespace cukload::detail {

/// Whether an option of the host compiler defines or removes any macro. `-ccbin=PROGRAM` stands for the choice of
/// another host compiler.
[[nodiscard]] bool changes_macros(std::string_view flag);

/// Whether the option may define, remove or change this macro.
[[nodiscard]] bool may_change_macro(std::string_view flag, std::string_view macro);

}  // namespace cukload::detail
