#pragma once

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_trouble.hpp"
#include "compile/cache/folder.hpp"
#include "compile/cache/ledger.hpp"
#include "compile/cache/settings.hpp"

#include <cstdint>

namespace cukload::detail {

/// What the bound leaves for entries and side files.
[[nodiscard]] std::uint64_t room(const DiskSettings& settings) noexcept;

/// For after a file is published, with the balance that it left. Prunes if that is due.
void keep_within_bound(const Folder& store, const Folder& work, const DiskSettings& settings, Balance balance);

FileTally remove_leftovers(const Folder& work);

/// The disk's part of `Cache::usage`, `Cache::prune` and `Cache::clear`.
void add_usage(const Folder& store, CacheUsage& usage);
[[nodiscard]] FileTally prune_store(const Folder& store, const DiskSettings& settings, DiskTrouble& trouble);
[[nodiscard]] FileTally clear_store(const Folder& store, DiskTrouble& trouble);

}  // namespace cukload::detail
