#include "compile/cache/cache.hpp"

#include "compile/cache/disk_errors.hpp"
#include "compile/cache/disk_settings.hpp"
#include "compile/cache/disk_store.hpp"
#include "compile/cache/entry_format.hpp"
#include "compile/cache/entry_locks.hpp"
#include "compile/cache/memory_store.hpp"
#include "compile/cache/miss_reason.hpp"
#include "compile/cache/pruning.hpp"
#include "compile/cache/side_files.hpp"

#include <atomic>
#include <utility>

namespace cukload::detail {
namespace {

/// Waiters stop queueing after this many lock owners in a row have stored nothing. Otherwise a compile error or a full
/// disk would make all processes compile one after another.
constexpr int most_owners_awaited = 4;

}  // namespace

struct Cache::State {
  explicit State(const CacheSettings& settings)
      : disk(disk_settings(settings)),
        longest_wait_ms(settings.longest_wait_ms),
        memory(settings.memory_bytes, settings.refresh_ms) {}

  /// The result of `action`, or an empty value if the disk cache is turned off or fails.
  template <class Action>
  auto on_disk(const Action& action) {
    return disk.bound == 0 ? decltype(action())() : errors.attempt(action);
  }

  /// Like `on_disk`, but passes the existing store to `action`, even if the disk cache is turned off.
  template <class Action>
  auto on_store(const Action& action) {
    return errors.attempt([&] {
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

  Payload store_payload(const CacheKey& key, std::string bytes) {
    bytes.shrink_to_fit();
    auto payload = std::make_shared<const std::string>(std::move(bytes));
    memory.store(key, payload);
    on_disk([&] {
      StoreWriter writer(disk);
      // The ledger doesn't count leftovers, so they never trigger pruning. Remove them at the first store.
      if (!has_removed_leftovers.exchange(true)) remove_leftovers(writer.work());
      writer.write_entry(key, StoredKind::entry, *payload);
      writer.prune_if_needed();
    });
    return payload;
  }

  /// Nothing if the folder can't be created. That gives no warning, since a read-only cache can still serve hits.
  [[nodiscard]] std::optional<Folder> folder_for_locks() const {
    if (disk.bound == 0) return std::nullopt;
    return DiskErrors().attempt([&] { return std::optional(Folder::create_store(disk).create_work()); });
  }

  DiskSettings disk;
  int longest_wait_ms;
  MemoryStore memory;
  PendingEntries pending;
  DiskErrors errors;
  std::atomic<bool> has_removed_leftovers = false;
};

Cache::Cache(const CacheSettings& settings) : state_(std::make_unique<State>(settings)) {}
Cache::~Cache() = default;

Cache::Payload Cache::find(const CacheKey& key, const Accept& accept) {
  const MemoryStore::Hit hit = state_->memory.find(key);
  if (hit.payload && accept(*hit.payload)) {
    if (hit.refresh_due) state_->mark_used(key);
    return hit.payload;
  }
  if (state_->disk.bound == 0) return nullptr;
  auto entry =
      state_->on_store([&](const Folder& store) { return load_entry(store, state_->disk, key, StoredKind::entry); });
  if (!entry || !accept(entry->payload)) return nullptr;
  touch(entry->file);
  auto payload = std::make_shared<const std::string>(std::move(entry->payload));
  state_->memory.store(key, payload);
  return payload;
}

void Cache::store(const CacheKey& key, std::string payload) { state_->store_payload(key, std::move(payload)); }

Cache::Payload Cache::make_once(const CacheKey& key, const Accept& accept, const Stop& stop,
                                const std::function<std::string()>& make) {
  const std::string digest = key_digest(key);
  LockWaitBudget budget(stop, key, state_->longest_wait_ms);
  std::optional<ThreadEntryLock> thread_lock;
  while (const Payload& received = thread_lock.emplace(state_->pending, digest, budget).received()) {
    if (accept(*received)) return received;
  }

  const std::optional<Folder> work = state_->folder_for_locks();
  std::optional<ProcessEntryLock> process_lock;
  Payload payload;
  for (int owners = 0; owners < most_owners_awaited && !payload; ++owners) {
    const bool must_retry = work && process_lock.emplace(*work, digest, state_->disk.stall_ms, budget).must_retry();
    payload = find(key, accept);
    if (!must_retry) break;
  }
  if (!payload) payload = state_->store_payload(key, make());
  thread_lock->share_result(payload);
  return payload;
}

std::string Cache::why_missed(const CacheKey& key) {
  const std::string reason = state_->errors.attempt([&] { return miss_reason(state_->disk, key); });
  return reason.empty() ? "the cache folder can't be used" : reason;
}

std::optional<std::filesystem::path> Cache::find_file(const CacheKey& key) {
  return state_->on_disk([&] { return find_side_file(state_->disk, key); });
}

std::optional<SideFileWriter> Cache::begin_file(const CacheKey& key) {
  return state_->on_disk([&] { return begin_side_file(state_->disk, state_->errors, key); });
}

void Cache::drop_file(const CacheKey& key) {
  state_->on_disk([&] { drop_side_file(state_->disk, key); });
}

std::uint64_t Cache::disk_bytes() const noexcept { return state_->disk.bound; }

CacheUsage Cache::usage() {
  CacheUsage usage{.folder = state_->disk.folder, .bound = state_->disk.bound};
  state_->on_store([&](const Folder& store) { add_usage(store, usage); });
  return usage;
}

FileTally Cache::prune() {
  return state_->on_store([&](const Folder& store) { return prune_store(store, state_->disk, state_->errors); });
}

FileTally Cache::clear() {
  state_->memory.clear();
  return state_->on_store([&](const Folder& store) { return clear_store(store, state_->errors); });
}

std::optional<std::string> Cache::take_warning() { return state_->errors.take_warning(); }

}  // namespace cukload::detail
