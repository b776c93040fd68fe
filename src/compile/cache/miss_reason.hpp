#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_settings.hpp"

#include <string>

namespace cukload::detail {

/// Why the disk has nothing of use for `key`, as a clause. Throws `io` if the folder can't be used.
[[nodiscard]] std::string miss_reason(const DiskSettings& settings, const CacheKey& key);

}  // namespace cukload::detail
