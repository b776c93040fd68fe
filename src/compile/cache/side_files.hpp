#pragma once

// Large files that another program writes and reads by path. A problem with the folder throws `io`.

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_errors.hpp"
#include "compile/cache/disk_settings.hpp"

#include <filesystem>
#include <optional>

namespace cukload::detail {

[[nodiscard]] std::optional<std::filesystem::path> find_side_file(const DiskSettings& settings, const CacheKey& key);
/// The writer keeps references to `settings` and `errors`.
[[nodiscard]] std::optional<SideFileWriter> begin_side_file(const DiskSettings& settings, DiskErrors& errors,
                                                            const CacheKey& key);
void drop_side_file(const DiskSettings& settings, const CacheKey& key);

}  // namespace cukload::detail
