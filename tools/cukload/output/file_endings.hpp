#pragma once

// What a file's name says about it.

#include <filesystem>
#include <string>

namespace cukload::cli {

/// A file's ending in lower case, without its dot.
[[nodiscard]] std::string ending_of(const std::filesystem::path& file);

/// Whether its ending is that of C, C++, CUDA or Python source.
[[nodiscard]] bool is_named_like_source(const std::filesystem::path& file);

}  // namespace cukload::cli
