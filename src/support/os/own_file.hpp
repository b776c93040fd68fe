#pragma once

// Where this code was loaded from. An install can be moved, so its parts are found from here.

#include <filesystem>
#include <vector>

namespace cukload::detail {

/// The shared library that holds this code, with links resolved. Empty if it is linked into the program itself.
[[nodiscard]] std::filesystem::path own_library();

/// The running program. Empty if it can't be told.
[[nodiscard]] std::filesystem::path own_program();

/// Where the loader seeks libraries for this code: its run path, `LD_LIBRARY_PATH` and the system's folders.
/// Relative ones are left out.
[[nodiscard]] std::vector<std::filesystem::path> loader_folders();

}  // namespace cukload::detail
