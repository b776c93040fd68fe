#include "compile/cache/pruning.hpp"

#include "compile/cache/lock_file.hpp"
#include "support/hash.hpp"
#include "support/os/wall_clock.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

namespace cukload::detail {
namespace {

constexpr double day_seconds = 24 * 60 * 60;

void count(FileTally& tally, std::uint64_t bytes) {
  ++tally.files;
  tally.bytes += bytes;
}

/// An entry, or a side file with its record.
struct PrunableItem {
  std::string digest{};
  bool side = false;
  std::uint64_t bytes = 0;
  double used = 0;
};

std::vector<PrunableItem> list_items(const Folder& store) {
  std::vector<StoredFile> files = store.list();
  // This order puts a side file's data straight after its record. The pair uses the record's time.
  std::ranges::sort(files, {}, [](const StoredFile& file) { return std::tie(file.digest, file.kind); });
  const double implausible = wall_seconds() + day_seconds;
  std::vector<PrunableItem> items;
  for (StoredFile& file : files) {
    const bool side = file.kind == StoredKind::side_record || file.kind == StoredKind::side_data;
    if (side && !items.empty() && items.back().side && items.back().digest == file.digest) {
      items.back().bytes += file.bytes;
    } else if (side || file.kind == StoredKind::entry) {
      // A file with a time in the future would never be evicted, so it counts as the oldest.
      items.push_back({std::move(file.digest), side, file.bytes, file.modified > implausible ? 0 : file.modified});
    }
  }
  return items;
}

/// Returns 0, or the `errno` of a failed removal.
int remove_item(const Folder& store, const PrunableItem& item) {
  if (item.side && !store.remove(stored_name(item.digest, StoredKind::side_data)) && errno != ENOENT) return errno;
  const std::string name = stored_name(item.digest, item.side ? StoredKind::side_record : StoredKind::entry);
  return store.remove(name) || errno == ENOENT ? 0 : errno;
}

struct Eviction {
  FileTally removed{};
  std::uint64_t bytes_left = 0;
  int error = 0;  ///< The `errno` of a file that couldn't be removed.
};

/// Evicts down to as little as nine tenths of `limit`, so that many stores can pass before the next listing.
Eviction evict(const Folder& store, std::uint64_t limit) {
  std::vector<PrunableItem> items = list_items(store);
  Eviction eviction;
  for (const PrunableItem& item : items) eviction.bytes_left += item.bytes;
  if (limit != 0 && eviction.bytes_left <= limit) return eviction;

  std::ranges::sort(items, {}, &PrunableItem::used);
  for (const PrunableItem& item : items) {
    if (eviction.bytes_left <= limit && eviction.bytes_left - item.bytes < limit - limit / 10) break;
    if (const int error = remove_item(store, item); error != 0) {
      eviction.error = error;
    } else {
      count(eviction.removed, item.bytes);
      eviction.bytes_left -= item.bytes;
    }
  }
  return eviction;
}

/// Evicts, and records the result in the ledger. Files that other writers publish meanwhile stay counted.
Eviction evict_and_record(const Folder& store, std::uint64_t limit) {
  const std::uint64_t written_before = Ledger(store).read().written;
  const Eviction eviction = evict(store, limit);
  const Ledger ledger(store);
  const std::uint64_t written = ledger.read().written;
  ledger.write({.written = written,
                .written_at_listing = written_before,
                .listed = eviction.bytes_left,
                .known = written >= written_before});
  return eviction;
}

enum class LeftoverAction { count, remove };

FileTally scan_leftovers(const Folder& work, LeftoverAction action) {
  FileTally tally;
  for (const StoredFile& file : work.list()) {
    if (file.kind < StoredKind::lock) continue;
    const bool draft = file.kind == StoredKind::draft;
    LockFile guard(work, stored_name(file.digest, draft ? StoredKind::part : file.kind), LockFile::Use::probe);
    const LockFile::Outcome outcome = guard.try_lock();
    // Without file locks, only a file's age can show that its writer has died.
    const bool old = outcome == LockFile::Outcome::unavailable && wall_seconds() - file.modified > day_seconds;
    const bool orphan = draft && guard.open_error() == ENOENT;
    if (outcome != LockFile::Outcome::held && !old && !orphan) continue;
    if (action == LeftoverAction::count || work.remove(stored_name(file.digest, file.kind))) count(tally, file.bytes);
  }
  return tally;
}

/// Removes the leftovers too, and returns the total that was removed.
FileTally with_leftovers(const Folder& store, const Eviction& eviction, DiskErrors& errors) {
  FileTally tally = eviction.removed;
  errors.attempt([&] {
    if (eviction.error != 0) store.fail_to_write(eviction.error);
    if (const auto work = store.open_work()) {
      const FileTally leftovers = remove_leftovers(*work);
      tally.files += leftovers.files;
      tally.bytes += leftovers.bytes;
    }
  });
  return tally;
}

bool listing_is_due(const LedgerCounts& counts, std::uint64_t limit) {
  // An occasional listing, even below the limit, finds files that the ledger never counted.
  return !counts.known || counts.listed + counts.since_listing() > limit || counts.since_listing() > limit / 8;
}

/// False if another writer is already pruning.
bool prune_unless_busy(const Folder& store, const Folder& work, const DiskSettings& settings) {
  LockFile pruner(work, stored_name(sha256("pruning"), StoredKind::lock), LockFile::Use::transient);
  const LockFile::Outcome outcome = pruner.try_lock();
  if (outcome == LockFile::Outcome::held) touch(pruner.file());
  if (outcome == LockFile::Outcome::busy) {
    if (1000 * std::abs(wall_seconds() - pruner.modified()) < settings.stall_ms) return false;
    pruner.unlink();
  }
  const Eviction eviction = evict_and_record(store, usable_bytes(settings));
  remove_leftovers(work);
  if (eviction.error != 0 && eviction.bytes_left > usable_bytes(settings)) store.fail_to_write(eviction.error);
  return true;
}

}  // namespace

std::uint64_t usable_bytes(const DiskSettings& settings) noexcept {
  return settings.bound - std::min(settings.bound, Ledger::file_bytes);
}

void keep_within_bound(const Folder& store, const Folder& work, const DiskSettings& settings, LedgerCounts counts) {
  // Other writers skip pruning while this one holds the lock, so check the ledger again after releasing the lock.
  for (int pass = 0; pass < 16 && listing_is_due(counts, usable_bytes(settings)); ++pass) {
    if (!prune_unless_busy(store, work, settings)) return;
    counts = Ledger(store).read();
    if (counts.since_listing() == 0) return;
  }
}

FileTally remove_leftovers(const Folder& work) { return scan_leftovers(work, LeftoverAction::remove); }

void add_usage(const Folder& store, CacheUsage& usage) {
  for (const PrunableItem& item : list_items(store)) count(item.side ? usage.side_files : usage.entries, item.bytes);
  if (const auto work = store.open_work()) usage.leftovers = scan_leftovers(*work, LeftoverAction::count);
}

FileTally prune_store(const Folder& store, const DiskSettings& settings, DiskErrors& errors) {
  // A limit of 0 only turns the disk cache off for one run, so it must not empty the cache.
  return with_leftovers(store, settings.bound == 0 ? Eviction{} : evict_and_record(store, usable_bytes(settings)),
                        errors);
}

FileTally clear_store(const Folder& store, DiskErrors& errors) {
  const Eviction eviction = evict(store, 0);
  store.remove(Ledger::file_name);
  return with_leftovers(store, eviction, errors);
}

}  // namespace cukload::detail
