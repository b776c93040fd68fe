#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_errors.hpp"
#include "compile/cache/disk_settings.hpp"
#include "compile/cache/folder.hpp"
#include "compile/cache/ledger.hpp"

#include <cstdint>

namespace cukload::detail {

/// The size limit, less the size of the ledger.
[[nodiscard]] std::uint64_t usable_bytes(const DiskSettings& settings) noexcept;

/// Prunes the store if that is due. Call this after publishing a file, with the updated counts.
void keep_within_bound(const Folder& store, const Folder& work, const DiskSettings& settings, LedgerCounts counts);

FileTally remove_leftovers(const Folder& work);

/// The disk's part of `Cache::usage`, `Cache::prune` and `Cache::clear`.
void add_usage(const Folder& store, CacheUsage& usage);
[[nodiscard]] FileTally prune_store(const Folder& store, const DiskSettings& settings, DiskErrors& errors);
[[nodiscard]] FileTally clear_store(const Folder& store, DiskErrors& errors);

}  // namespace cukload::detail
