#pragma once

#include "verbs/inspect/inspected_file.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::cli {

/// Writes the chosen members into `folder` and nowhere else, and returns the files.
[[nodiscard]] std::vector<std::string> extract_members(const InspectedFile& inspected,
                                                       const std::filesystem::path& folder);

}  // namespace cukload::cli
