#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_settings.hpp"

#include <string>

namespace cukload::detail {

/// A clause that says why the disk has no usable entry for `key`. Throws `io` if the folder can't be used.
[[nodiscard]] std::string miss_reason(const DiskSettings& settings, const CacheKey& key);

}  // namespace cukload::detail
