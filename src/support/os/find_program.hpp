#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// Finds a program in the first folder that has it. An empty path is skipped, and doesn't mean the working folder.
[[nodiscard]] std::optional<std::filesystem::path> program_in(const std::vector<std::filesystem::path>& folders,
                                                              std::string_view name);

[[nodiscard]] std::optional<std::filesystem::path> program_on_path(std::string_view name);

}  // namespace cukload::detail
