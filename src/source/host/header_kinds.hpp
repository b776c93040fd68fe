#pragma once

// What a header is, going by its name alone.

#include <optional>
#include <string_view>

namespace cukload::detail {

/// Whether C, C++ or POSIX has a header of this name.
[[nodiscard]] bool is_standard_header(std::string_view name);

/// Whether nvcc has read it before a file's first line.
[[nodiscard]] bool is_implicit_header(std::string_view name);

/// For a header of a well-known library for host code: the patterns of that library's macros, parted by spaces.
[[nodiscard]] std::optional<std::string_view> host_library_macros(std::string_view name);

/// Whether it is none of the above, and neither the system's nor NVIDIA's. Nothing is known of what it holds.
[[nodiscard]] bool is_third_party_header(std::string_view name);

}  // namespace cukload::detail
