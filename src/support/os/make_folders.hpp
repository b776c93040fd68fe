#pragma once

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>

namespace cukload::detail {

/// Makes a folder and those above it, each with as much of `mode` as the umask allows. False, with `errno` set, if it
/// can't.
[[nodiscard]] inline bool make_folders(const std::filesystem::path& path, mode_t mode) {
  const auto made = [&] { return ::mkdir(path.c_str(), mode) == 0 || errno == EEXIST; };
  return made() || (errno == ENOENT && path.has_relative_path() && make_folders(path.parent_path(), mode) && made());
}

}  // namespace cukload::detail
