#pragma once

// How words are written: nvcc's spellings of options, and the shell's quoting.

#include "source/macro_name.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// The words as CLI11 needs them. nvcc's `-arch=sm_90` becomes `--arch=sm_90`, and a value that CLI11
/// would take for an option or a list, such as `-inf` or `[a,b].cu`, is shielded from it.
[[nodiscard]] std::vector<std::string> respelled(std::span<const std::string> words);

/// A value from `respelled` as it was typed.
[[nodiscard]] std::string unshielded(std::string word);

/// The targets in nvcc's "arch=compute_80,code=[sm_80,compute_80]". Throws `bad_option`.
[[nodiscard]] std::vector<std::string> gencode_targets(std::string_view value);

using detail::macro_name;

/// Splits at spaces outside quotes, as a shell does, but expands nothing. Throws `bad_option` for an open quote.
[[nodiscard]] std::vector<std::string> split_words(std::string_view line);

/// The word as a shell needs it: quoted, unless it is plain.
[[nodiscard]] std::string shell_quoted(std::string_view word);

}  // namespace cukload::cli
