#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Splits at spaces outside quotes, as a shell does, but expands nothing. Throws `bad_option` for an open quote.
[[nodiscard]] std::vector<std::string> split_words(std::string_view line);

}  // namespace cukload::detail
