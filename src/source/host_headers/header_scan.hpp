#pragma once

// A quick look at the toolkit's and the system's headers, of which one include can reach thousands.

#include "source/header_name.hpp"

#include <string_view>
#include <vector>

namespace cukload::detail {

struct DirectiveLine {
  std::string_view name{};     ///< "define".
  std::string_view operand{};  ///< The rest, with the lines that continue it.
  std::string_view text{};     ///< From the `#` on.
};

/// Each line that begins with `#`, even inside a comment.
[[nodiscard]] std::vector<DirectiveLine> directive_lines(std::string_view text);

/// Every header that the text may include or test for, under any condition.
[[nodiscard]] std::vector<HeaderName> mentioned_headers(std::string_view text);

}  // namespace cukload::detail
