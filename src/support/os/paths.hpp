#pragma once

#include <filesystem>

namespace cukload::detail {

/// The one spelling of a file that needn't exist: absolute, with links followed.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& file);
[[nodiscard]] bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace cukload::detail
