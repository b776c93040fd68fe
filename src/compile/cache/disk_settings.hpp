#pragma once

#include "compile/cache/cache.hpp"

#include <cstdint>
#include <filesystem>

namespace cukload::detail {

/// The disk's part of `CacheSettings`, with what the environment adds.
struct DiskSettings {
  std::filesystem::path folder{};  ///< Absolute. Empty if nothing names one.
  std::uint64_t bound = 0;
  bool shared = false;
  int stall_ms = 0;
};

/// Touches no file. Throws `bad_option` if `CUKLOAD_CACHE_SIZE` is needed and makes no sense.
[[nodiscard]] DiskSettings disk_settings(const CacheSettings& settings);

}  // namespace cukload::detail
