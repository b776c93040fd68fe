#pragma once

#include <filesystem>

namespace cukload::detail {

/// The absolute path with links followed. The file needn't exist.
[[nodiscard]] std::filesystem::path resolved(const std::filesystem::path& file);
[[nodiscard]] bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

}  // namespace cukload::detail
