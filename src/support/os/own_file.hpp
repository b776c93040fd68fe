#pragma once

// Where this code was loaded from. An install can be moved, so its other files are found relative to these paths.

#include <filesystem>
#include <vector>

namespace cukload::detail {

/// The shared library that holds this code, with links resolved. Empty if cukload is linked into the program itself.
[[nodiscard]] std::filesystem::path own_library();

/// The running program. Empty if its path can't be read.
[[nodiscard]] std::filesystem::path own_program();

/// The folders that the dynamic loader searches for this code: the run path, `LD_LIBRARY_PATH` and the system's
/// folders. Relative paths are left out.
[[nodiscard]] std::vector<std::filesystem::path> loader_folders();

}  // namespace cukload::detail
