#pragma once

#include <filesystem>
#include <string_view>

namespace cukload::detail {

/// cukload's own version: "0.1.0".
[[nodiscard]] std::string_view version() noexcept;

/// A digest of the library's sources. What one build stores or sends, only that build reads.
[[nodiscard]] std::string_view build_id() noexcept;

// Folders that the build was given. One that lies in the checkout is empty for code outside the build folder.

/// The toolkit that cukload was built against.
[[nodiscard]] std::filesystem::path build_toolkit();
/// These hold libnvfatbin and nvdisasm, for a toolkit that lacks them.
[[nodiscard]] std::filesystem::path build_nvfatbin_folder();
[[nodiscard]] std::filesystem::path build_programs_folder();

}  // namespace cukload::detail
