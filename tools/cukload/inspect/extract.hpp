#pragma once

#include "inspect/subject.hpp"

#include <filesystem>
#include <string>
#include <vector>

namespace cukload::cli {

/// Writes the chosen members into `folder` and nowhere else, and returns the files.
[[nodiscard]] std::vector<std::string> extract_members(const Subject& subject, const std::filesystem::path& folder);

}  // namespace cukload::cli
