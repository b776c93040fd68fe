#include "compile/cache/disk_store.hpp"

#include "compile/cache/entry_format.hpp"
#include "compile/cache/lock_file.hpp"
#include "compile/cache/pruning.hpp"

#include <algorithm>
#include <cerrno>
#include <utility>

namespace cukload::detail {

std::uint64_t entry_limit(const DiskSettings& settings) noexcept {
  return std::min<std::uint64_t>(usable_bytes(settings), max_input_bytes);
}

std::optional<LoadedEntry> load_entry(const Folder& store, const DiskSettings& settings, const CacheKey& key,
                                      StoredKind kind) {
  OpenedFile file = store.open_file(stored_name(key_digest(key), kind));
  if (file.state != OpenedFile::State::open) return std::nullopt;
  StoredEntry entry = read_entry(file, entry_limit(settings), EntryPart::whole);
  if (entry.state != StoredEntry::State::sound || entry.key.facts != key.facts) return std::nullopt;
  return LoadedEntry{.payload = std::move(entry.payload), .file = std::move(file.descriptor)};
}

StoreWriter::StoreWriter(const DiskSettings& settings)
    : settings_(settings), store_(Folder::create_store(settings)), work_(store_.create_work()) {}

void StoreWriter::write_entry(const CacheKey& key, StoredKind kind, std::string_view payload) {
  const std::string name = stored_name(key_digest(key), kind);
  const std::string prefix = entry_prefix(key, payload);
  const std::uint64_t bytes = prefix.size() + payload.size();
  if (bytes > entry_limit(settings_)) {
    // Any older entry of this name is stale, even though the new entry doesn't fit.
    store_.remove(name);
    return;
  }
  if (!within_file_size_limit(bytes)) store_.fail_to_write(EFBIG);

  // An fsync would add much to a compile's time. The checksum detects a file that a power cut has damaged.
  const PartFile part = open_part_file(work_);
  const Descriptor& file = part.lock->file();
  if (!write_all(file.get(), prefix) || !write_all(file.get(), payload)) store_.fail_to_write(errno);
  touch(file);
  publish(part.lock->name(), name, bytes);
}

void StoreWriter::publish(const std::string& work_name, const std::string& name, std::uint64_t bytes) {
  // Counting before the rename, under one lock, means that neither a kill nor a listing can leave a file uncounted.
  const Ledger ledger(store_);
  LedgerCounts counts = ledger.read();
  counts.written += bytes;
  if (!ledger.write(counts)) counts.known = false;
  store_.move_from(work_, work_name, name);
  counts_ = counts;
}

void StoreWriter::prune_if_needed() {
  if (counts_) keep_within_bound(store_, work_, settings_, *counts_);
}

}  // namespace cukload::detail
