#pragma once

#include <filesystem>
#include <string_view>

namespace cukload::detail {

/// cukload's own version: "0.1.0".
[[nodiscard]] std::string_view version() noexcept;

/// A digest of the library's sources. Cache entries and workers are used only by a build with the same id.
[[nodiscard]] std::string_view build_id() noexcept;

// Folders that were configured at build time. A folder inside the checkout is returned only to code that runs from the
// build folder. An installed copy gets an empty path instead.

/// The toolkit that cukload was built against.
[[nodiscard]] std::filesystem::path build_toolkit();
/// The folders with libnvfatbin and nvdisasm, for a toolkit that lacks them.
[[nodiscard]] std::filesystem::path build_nvfatbin_folder();
[[nodiscard]] std::filesystem::path build_programs_folder();

}  // namespace cukload::detail
