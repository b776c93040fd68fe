#pragma once

// The answer of `cukload --complete WORD...` about the last word. The first line is `files`, `folders` or `words`.
// After `words`, each line has a candidate, a tab and the candidate's description.

#include "options/parser.hpp"

#include <span>
#include <string>
#include <string_view>

namespace cukload::cli {

/// Offers the names that begin with `start`.
[[nodiscard]] std::string complete_name(std::span<const OptionFacts> options, std::string_view start);

/// `typed` is all that follows a verb with these options, and is not empty.
[[nodiscard]] std::string complete_word(std::span<const OptionFacts> options, std::span<const std::string> typed);

}  // namespace cukload::cli
