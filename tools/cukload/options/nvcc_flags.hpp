#pragma once

#include "options/parser.hpp"

#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

/// The hidden option that carries each nvcc flag for which the command has no option of its own.
inline constexpr const char* flag_option = "--compiler-flag";
/// The hidden option that records each file that `--options-file` read.
inline constexpr const char* options_file_option = "--was-options-file";

/// The words with each of nvcc's flags turned into one of `own`, so that a line from a Makefile can be pasted.
/// Throws `bad_option` for a flag that lacks its value.
[[nodiscard]] std::vector<std::string> without_nvcc_spellings(std::span<const std::string> words,
                                                              std::span<const OptionFacts> own);

/// The command's own option for the name of one of nvcc's flags, such as `--rdc` for `-rdc`; otherwise `name`.
[[nodiscard]] std::string own_spelling(const std::string& name);

}  // namespace cukload::cli
