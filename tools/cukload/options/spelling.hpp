#pragma once

// How words are written for CLI11, and for the shell.

#include "source/macro_name.hpp"
#include "support/split.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// The words as CLI11 needs them. A value that it would take for an option or a list, such as `-inf` or `[a,b].cu`, is
/// shielded from it.
[[nodiscard]] std::vector<std::string> respelled(std::span<const std::string> words);

/// Any word, as a value that CLI11 leaves alone.
[[nodiscard]] std::string shielded(const std::string& word);

/// A value from `respelled` as it was typed.
[[nodiscard]] std::string unshielded(std::string word);

using detail::macro_name;
using detail::split_words;

[[nodiscard]] std::string without_spaces(std::string text);

/// The word as a shell needs it: quoted, unless it is plain.
[[nodiscard]] std::string shell_quoted(std::string_view word);

}  // namespace cukload::cli
