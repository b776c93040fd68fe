#pragma once

#include <fmt/core.h>
#include <sys/stat.h>

#include <filesystem>
#include <string>

namespace cukload::detail {

/// A short text that changes when the file is replaced, appears or goes, but not when it is moved.
[[nodiscard]] inline std::string file_stamp(const std::filesystem::path& file) {
  // Whole seconds only, since a container's layers keep no more.
  struct stat status{};
  return ::stat(file.c_str(), &status) == 0 ? fmt::format("{} {};", status.st_size, status.st_mtime) : ";";
}

}  // namespace cukload::detail
