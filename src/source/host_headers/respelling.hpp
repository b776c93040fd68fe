#pragma once

// Names such as `__GNUC__`, `__CUDACC_RTC__` and `pow` get another spelling in the user's text. There they then mean
// what they do under nvcc, while the toolkit's headers still see NVRTC's own.

#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The new spelling of a macro or function, or nothing if the word keeps its spelling.
[[nodiscard]] std::optional<std::string_view> respelled_name(std::string_view word);
/// The new spelling of a macro, or else `word` itself. Functions are left alone, so this is safe in any directive.
[[nodiscard]] std::string_view respelled_macro(std::string_view word);
/// A compiler's message, with the names spelled as the user wrote them.
[[nodiscard]] std::string with_original_names(std::string diagnostic);

}  // namespace cukload::detail
