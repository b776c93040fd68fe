#pragma once

// Large files that another program writes and reads by path. Trouble with the folder throws `io`.

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_trouble.hpp"
#include "compile/cache/settings.hpp"

#include <filesystem>
#include <optional>

namespace cukload::detail {

[[nodiscard]] std::optional<std::filesystem::path> find_side_file(const DiskSettings& settings, const CacheKey& key);
/// The slot refers to `settings` and `trouble`.
[[nodiscard]] std::optional<FileSlot> begin_side_file(const DiskSettings& settings, DiskTrouble& trouble,
                                                      const CacheKey& key);
void drop_side_file(const DiskSettings& settings, const CacheKey& key);

}  // namespace cukload::detail
