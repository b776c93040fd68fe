#pragma once

// What a header is, going by its name alone.

#include <optional>
#include <string_view>

namespace cukload::detail {

/// Whether C, C++ or POSIX has a header of this name.
[[nodiscard]] bool is_standard_header(std::string_view name);

/// Whether the header is a standard one, or belongs to the C library, the kernel or the host compiler.
[[nodiscard]] bool is_system_header(std::string_view name);

/// Whether nvcc includes the header implicitly, before a file's first line.
[[nodiscard]] bool is_implicit_header(std::string_view name);

/// If the header belongs to a well-known host library, the space-separated patterns of that library's macros.
[[nodiscard]] std::optional<std::string_view> host_library_macros(std::string_view name);

/// Whether the name looks like that of one of the toolkit's headers, as `cuda_utils.h` does.
[[nodiscard]] bool has_toolkit_name(std::string_view name);

/// Whether the header is from none of the groups above, nor from the system or NVIDIA. Its content is unknown.
[[nodiscard]] bool is_third_party_header(std::string_view name);

}  // namespace cukload::detail
