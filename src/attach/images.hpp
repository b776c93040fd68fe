#pragma once

// The driver takes an image without its length. These read one that the driver has accepted.

#include <string>
#include <string_view>
#include <vector>

namespace cukload::attach {

/// The fatbin inside the wrapper that nvcc makes, or else `image`.
[[nodiscard]] const char* unwrap_image(const void* image) noexcept;
[[nodiscard]] std::string_view image_bytes(const char* image) noexcept;
/// "sm_90" or "compute_75" for each member of a fatbin, "PTX" for text, and nothing for a cubin.
[[nodiscard]] std::vector<std::string> image_targets(const char* image);

/// The program or library that is loaded at this address, or an empty string.
[[nodiscard]] std::string file_at(const void* address);

}  // namespace cukload::attach
