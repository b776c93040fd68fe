#pragma once

// nvcc searches the user's include folders for the system's headers too, even for those that it includes implicitly.
// NVRTC reads no system header, so it never sees such a file.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// A file of the user's that nvcc finds before the system's or the toolkit's header of the same name.
struct HidingHeader {
  std::string name{};  ///< As an `#include` spells it. A name that ends in `*` stands for a whole library.
  std::filesystem::path file{};
};

/// The headers in an include folder that hide the system's, or those that NVRTC has built in.
[[nodiscard]] std::vector<HidingHeader> hiding_headers(const std::filesystem::path& folder,
                                                       std::span<const std::filesystem::path> toolkit_dirs);

/// The libraries in a folder of `-isystem` or `CPATH` that hide the toolkit's CCCL, which nvcc searches last.
[[nodiscard]] std::vector<HidingHeader> hiding_libraries(const std::filesystem::path& folder,
                                                         std::span<const std::filesystem::path> toolkit_dirs);

/// Whether the folder has a copy of libcu++, CUB or Thrust, and the header's name is within that library.
[[nodiscard]] bool holds_cccl_library_of(const std::filesystem::path& folder, std::string_view header);

/// Whether nvcc reads a header of this name for every source.
[[nodiscard]] bool is_always_read(std::string_view name);

}  // namespace cukload::detail
