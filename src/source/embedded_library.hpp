#pragma once

// Headers of the toolkit and of system include folders, which are embedded with a source so that it can be compiled on
// a machine that lacks them.

#include "source/snapshot.hpp"

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace cukload::detail {

/// The prefix of such a header's name in diagnostics.
inline constexpr std::string_view embedded_library_folder = "__cukload_library/";

/// Every header in the first `embedded_folders` of `folders` that the source may reach, under any condition, sorted by
/// name. The paths of their files are added to `paths`.
[[nodiscard]] std::vector<NamedText> reached_library_headers(const SourceTree& tree,
                                                             std::span<const std::filesystem::path> folders,
                                                             std::size_t embedded_folders,
                                                             std::vector<std::filesystem::path>& paths);

/// Null if the sorted headers have none of that name.
[[nodiscard]] const NamedText* library_header(std::span<const NamedText> headers, std::string_view name);

/// The headers in the form that NVRTC needs. NVRTC doesn't look beside a header in memory, so each header gets a
/// private name by which its neighbours include it. A second header under its own name leads to that one.
[[nodiscard]] std::vector<NamedText> library_headers_for_nvrtc(std::span<const NamedText> headers);

}  // namespace cukload::detail
