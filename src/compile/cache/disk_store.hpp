#pragma once

// Entries on disk. A problem with the folder throws `io`, and a problem with one entry is a miss.

#include "compile/cache/cache.hpp"
#include "compile/cache/disk_settings.hpp"
#include "compile/cache/folder.hpp"
#include "compile/cache/ledger.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace cukload::detail {

/// The largest entry that is stored, or read.
[[nodiscard]] std::uint64_t entry_limit(const DiskSettings& settings) noexcept;

struct LoadedEntry {
  std::string payload{};
  Descriptor file{};  ///< Stays open, so that the caller can mark the entry as used.
};

/// `kind` is `entry` or `side_record`.
[[nodiscard]] std::optional<LoadedEntry> load_entry(const Folder& store, const DiskSettings& settings,
                                                    const CacheKey& key, StoredKind kind);

/// Opens the store for writing, and creates it if necessary.
class StoreWriter {
public:
  explicit StoreWriter(const DiskSettings& settings);

  [[nodiscard]] const Folder& store() const noexcept { return store_; }
  [[nodiscard]] const Folder& work() const noexcept { return work_; }

  /// Writes and publishes an entry, unless it is too large.
  void write_entry(const CacheKey& key, StoredKind kind, std::string_view payload);
  /// Moves a finished file from `work` into the store, and enters it in the ledger.
  void publish(const std::string& work_name, const std::string& name, std::uint64_t bytes);
  /// Prunes the store if the published files have taken it over its limit, or if a listing is due.
  void prune_if_needed();

private:
  const DiskSettings& settings_;
  Folder store_;
  Folder work_;
  std::optional<LedgerCounts> counts_;
};

}  // namespace cukload::detail
