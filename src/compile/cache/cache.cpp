#include "compile/cache/cache.hpp"

#include "compile/cache/disk_store.hpp"
#include "compile/cache/disk_trouble.hpp"
#include "compile/cache/entry_format.hpp"
#include "compile/cache/memory_store.hpp"
#include "compile/cache/miss_reason.hpp"
#include "compile/cache/pruning.hpp"
#include "compile/cache/settings.hpp"
#include "compile/cache/side_files.hpp"
#include "compile/cache/turn.hpp"

#include <atomic>
#include <utility>

namespace cukload::detail {
namespace {

/// After this many owners in a row have stored nothing, the rest stop queueing: a source that doesn't compile, or a
/// full disk, would otherwise have every process take its turn one after the other.
constexpr int most_turns_awaited = 4;

}  // namespace

struct Cache::Parts {
  explicit Parts(const CacheSettings& settings)
      : disk(disk_settings(settings)),
        longest_wait_ms(settings.longest_wait_ms),
        memory(settings.memory_bytes, settings.refresh_ms) {}

  /// What `action` returns, or an empty value if the disk is turned off or in trouble.
  template <class Action>
  auto on_disk(const Action& action) {
    return disk.bound == 0 ? decltype(action())() : trouble.attempt(action);
  }

  /// The same for an action on the store as it is, which upkeep reaches even with the disk turned off.
  template <class Action>
  auto on_store(const Action& action) {
    return trouble.attempt([&] {
      const auto store = Folder::open_store(disk);
      return store ? action(*store) : decltype(action(*store))();
    });
  }

  void mark_used(const CacheKey& key) {
    if (disk.bound == 0) return;
    on_store([&](const Folder& store) {
      const OpenedFile file = store.open_file(stored_name(key_digest(key), StoredKind::entry));
      if (file.descriptor) touch(file.descriptor);
    });
  }

  Payload keep(const CacheKey& key, std::string bytes) {
    bytes.shrink_to_fit();
    auto payload = std::make_shared<const std::string>(std::move(bytes));
    memory.store(key, payload);
    on_disk([&] {
      StoreWriter writer(disk);
      // Leftovers are in no ledger, so they can't wait until that shows the folder full.
      if (!swept.exchange(true)) remove_leftovers(writer.work());
      writer.write_entry(key, StoredKind::entry, *payload);
      writer.settle();
    });
    return payload;
  }

  /// Nothing if it can't be had. Storing gives the warning, since a read-only folder may yet serve a hit.
  [[nodiscard]] std::optional<Folder> folder_for_locks() const {
    if (disk.bound == 0) return std::nullopt;
    return DiskTrouble().attempt([&] { return std::optional(Folder::create_store(disk).create_work()); });
  }

  DiskSettings disk;
  int longest_wait_ms;
  MemoryStore memory;
  Makers makers;
  DiskTrouble trouble;
  std::atomic<bool> swept = false;
};

Cache::Cache(const CacheSettings& settings) : parts_(std::make_unique<Parts>(settings)) {}
Cache::~Cache() = default;

Cache::Payload Cache::find(const CacheKey& key, const Accept& accept) {
  const MemoryStore::Hit hit = parts_->memory.find(key);
  if (hit.payload && accept(*hit.payload)) {
    if (hit.refresh_due) parts_->mark_used(key);
    return hit.payload;
  }
  if (parts_->disk.bound == 0) return nullptr;
  auto entry =
      parts_->on_store([&](const Folder& store) { return load_entry(store, parts_->disk, key, StoredKind::entry); });
  if (!entry || !accept(entry->payload)) return nullptr;
  touch(entry->file);
  auto payload = std::make_shared<const std::string>(std::move(entry->payload));
  parts_->memory.store(key, payload);
  return payload;
}

void Cache::store(const CacheKey& key, std::string payload) { parts_->keep(key, std::move(payload)); }

Cache::Payload Cache::make_once(const CacheKey& key, const Accept& accept, const Stop& stop,
                                const std::function<std::string()>& make) {
  const std::string digest = key_digest(key);
  LockWaitBudget patience(stop, key, parts_->longest_wait_ms);
  std::optional<ThreadTurn> among_threads;
  while (const Payload& received = among_threads.emplace(parts_->makers, digest, patience).received()) {
    if (accept(*received)) return received;
  }

  const std::optional<Folder> work = parts_->folder_for_locks();
  std::optional<ProcessTurn> among_processes;
  Payload payload;
  for (int turn = 0; turn < most_turns_awaited && !payload; ++turn) {
    const bool passed = work && among_processes.emplace(*work, digest, parts_->disk.stall_ms, patience).passed();
    payload = find(key, accept);
    if (!passed) break;
  }
  if (!payload) payload = parts_->keep(key, make());
  among_threads->hand_on(payload);
  return payload;
}

std::string Cache::why_missed(const CacheKey& key) {
  const std::string reason = parts_->trouble.attempt([&] { return miss_reason(parts_->disk, key); });
  return reason.empty() ? "the cache folder can't be used" : reason;
}

std::optional<std::filesystem::path> Cache::find_file(const CacheKey& key) {
  return parts_->on_disk([&] { return find_side_file(parts_->disk, key); });
}

std::optional<FileSlot> Cache::begin_file(const CacheKey& key) {
  return parts_->on_disk([&] { return begin_side_file(parts_->disk, parts_->trouble, key); });
}

void Cache::drop_file(const CacheKey& key) {
  parts_->on_disk([&] { drop_side_file(parts_->disk, key); });
}

std::uint64_t Cache::disk_bytes() const noexcept { return parts_->disk.bound; }

CacheUsage Cache::usage() {
  CacheUsage usage{.folder = parts_->disk.folder, .bound = parts_->disk.bound};
  parts_->on_store([&](const Folder& store) { add_usage(store, usage); });
  return usage;
}

FileTally Cache::prune() {
  return parts_->on_store([&](const Folder& store) { return prune_store(store, parts_->disk, parts_->trouble); });
}

FileTally Cache::clear() {
  parts_->memory.clear();
  return parts_->on_store([&](const Folder& store) { return clear_store(store, parts_->trouble); });
}

std::optional<std::string> Cache::take_warning() { return parts_->trouble.take_warning(); }

}  // namespace cukload::detail
