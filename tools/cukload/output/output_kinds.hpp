#pragma once

#include "output/protected_files.hpp"

#include <filesystem>

namespace cukload::cli {

/// Whether a file that exists is empty, or has the ending or the content of an output of that kind.
[[nodiscard]] bool is_earlier_output(const std::filesystem::path& file, OutputKind kind);

}  // namespace cukload::cli
