#pragma once

// nvcc reads the values of most flags as comma-separated lists.

#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The macros of one `-D`: "A=1,B=1" is two. A comma stays in a macro if it is written `\,`, stands in brackets or
/// quotes, or is followed by something that can't begin a macro.
[[nodiscard]] std::vector<std::string> split_macros(std::string_view list);

/// The text for which `split_macros` gives this one macro.
[[nodiscard]] std::string escaped_macro(std::string_view macro);

/// The paths of one `-I` or `-include`. A path that exists is never split.
[[nodiscard]] std::vector<std::string> split_paths(std::string_view list);

/// The words of one `-Xptxas` or `-Xcompiler`, parted by commas or spaces.
[[nodiscard]] std::vector<std::string> split_options(std::string_view list);

}  // namespace cukload::detail
