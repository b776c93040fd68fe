#pragma once

// Commands for the user to paste.

#include "job/job.hpp"
#include "options/options.hpp"

#include <span>
#include <string>
#include <vector>

namespace cukload::cli {

using CommandWords = std::vector<std::string>;

inline void append_words(CommandWords& words, const CommandWords& more) {
  words.insert(words.end(), more.begin(), more.end());
}

/// The words on one line, quoted for a shell.
[[nodiscard]] std::string shell_line(std::span<const std::string> words);

/// The command that was typed, with the option that names the line of a fault.
[[nodiscard]] std::string sanitizer_command(const Options& options);

/// The options that give this build.
[[nodiscard]] CommandWords compile_words(const CompileOptions& compile, const std::optional<std::string>& standard,
                                         std::span<const std::filesystem::path> links);

/// The options that give this launch.
[[nodiscard]] CommandWords shape_words(const LaunchConfig& shape);

/// A run with nothing left to assume.
struct ExplicitCommand {
  CommandWords words{};
  /// The part of the command that a `// cukload:` comment can hold. Empty for a binary, or if a word has a control
  /// character.
  std::optional<std::string> comment{};
};

/// `shapes` are the launches', with their grids and blocks settled. `against` stands in for the values of `--against`.
[[nodiscard]] ExplicitCommand explicit_command(const job::Job& job, const job::JobSpec& spec, const Options& options,
                                               std::span<const LaunchConfig> shapes, const CommandWords& against);

}  // namespace cukload::cli
