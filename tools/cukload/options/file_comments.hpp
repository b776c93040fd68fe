#pragma once

#include "job/spec/job_settings.hpp"

#include <filesystem>
#include <string_view>

namespace cukload::cli {

/// Reads the `// cukload:` comments of source or PTX. Lines add up, and one with `-k` begins that kernel's section.
/// Throws `bad_option` with the file and line.
[[nodiscard]] job::FileDefaults read_file_defaults(std::string_view text, const std::filesystem::path& file);

}  // namespace cukload::cli
