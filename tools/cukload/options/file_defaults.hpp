#pragma once

#include "options/options.hpp"

#include <filesystem>
#include <string_view>
#include <vector>

namespace cukload::cli {

/// What a file's `// cukload:` comments say. Lines add up, and one with `-k` begins that kernel's section.
struct FileDefaults {
  Options common{};                 ///< The lines before any `-k`; also what any line says about compiling.
  std::vector<Options> sections{};  ///< Each begins as a copy of `common`.
};

/// Reads the comments of source or PTX. Throws `bad_option` with the file and line.
[[nodiscard]] FileDefaults read_file_defaults(std::string_view text, const std::filesystem::path& file);

}  // namespace cukload::cli
