#include "compile/pch/pch_cache_entry.hpp"

#include "support/serialise.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>

namespace cukload::detail {
namespace {

PchFile open_header(const std::optional<std::filesystem::path>& path) {
  if (!path) return nullptr;
  Descriptor file(::open(path->c_str(), O_RDONLY | O_CLOEXEC));
  return file ? std::make_shared<const Descriptor>(std::move(file)) : nullptr;
}

std::uint64_t size_of(const SideFileWriter& writer) {
  std::error_code error;
  const std::uint64_t bytes = std::filesystem::file_size(writer.path(), error);
  return error ? 0 : bytes;
}

CacheKey with_fact(CacheKey key, Fact fact) {
  key.facts.push_back(std::move(fact));
  return key;
}

class SharedPchEntry final : public PchCacheEntry {
public:
  SharedPchEntry(Cache& cache, const CacheKey& prefix, std::string_view layout, PchBytes written)
      : cache_(cache),
        // A header that didn't fit deserves another attempt once the bound is raised.
        history_key_(with_fact(prefix, {.label = "the cache's bound", .value = std::to_string(cache.disk_bytes())})),
        file_key_(with_fact(prefix, {.label = "the libraries' addresses", .value = std::string(layout)})),
        holds_file_(!layout.empty()),
        written_(std::move(written)) {}

  std::optional<PchHistory> history() override {
    PchHistory found;
    const auto accept = [&](std::string_view bytes) { return unpack(bytes, found); };
    return cache_.find(history_key_, accept) ? std::optional(found) : std::nullopt;
  }

  void set_history(const PchHistory& history) override { cache_.store(history_key_, pack(history)); }
  PchFile find() override { return holds_file_ ? open_header(cache_.find_file(file_key_)) : nullptr; }

  /// Writes at most a quarter of the cache's limit, or a batch of variants with different prefixes would evict
  /// everything else.
  std::optional<SideFileWriter> begin() override {
    return holds_file_ && *written_ < cache_.disk_bytes() / 4 ? cache_.begin_file(file_key_) : std::nullopt;
  }

  PchFile keep(SideFileWriter& writer) override {
    *written_ += size_of(writer);
    return open_header(writer.publish());
  }

  void drop() override { cache_.drop_file(file_key_); }

private:
  Cache& cache_;
  CacheKey history_key_;
  CacheKey file_key_;
  bool holds_file_;
  PchBytes written_;
};

}  // namespace

std::unique_ptr<PchCacheEntry> shared_pch_entry(Cache& cache, const CacheKey& prefix, std::string_view layout,
                                                PchBytes written) {
  return std::make_unique<SharedPchEntry>(cache, prefix, layout, std::move(written));
}

class PrivatePchCache::PrivatePchEntry final : public PchCacheEntry {
public:
  PrivatePchEntry(PrivatePchCache& all, Cache& cache, std::string digest, PchBytes total)
      : all_(all), cache_(cache), digest_(std::move(digest)), total_(std::move(total)) {}

  std::optional<PchHistory> history() override {
    const std::scoped_lock lock(all_.mutex_);
    const Entry* found = touch();
    return found != nullptr ? std::optional(found->history) : std::nullopt;
  }

  void set_history(const PchHistory& history) override {
    const std::scoped_lock lock(all_.mutex_);
    entry().history = history;
  }

  PchFile find() override {
    const std::scoped_lock lock(all_.mutex_);
    const Entry* found = touch();
    return found != nullptr ? found->file : nullptr;
  }

  std::optional<SideFileWriter> begin() override { return cache_.begin_file(key()); }

  PchFile keep(SideFileWriter& writer) override {
    const std::uint64_t bytes = size_of(writer);
    if (!make_room(bytes)) return nullptr;
    // Publishing makes the cache prune for the file. Dropping then unlinks the file, which stays open.
    const PchFile file = open_header(writer.publish());
    cache_.drop_file(key());
    if (!file) return nullptr;
    *total_ += bytes;
    const PchFile counted(file.get(), [file, bytes, total = total_](const Descriptor*) { *total -= bytes; });
    const std::scoped_lock lock(all_.mutex_);
    return entry().file = counted;
  }

  void drop() override {
    const std::scoped_lock lock(all_.mutex_);
    entry().file = nullptr;
  }

private:
  static constexpr std::size_t max_entries = 256;

  /// This process and its workers use one key for a prefix, so that a batch doesn't write a copy for each worker at
  /// once.
  [[nodiscard]] CacheKey key() const {
    return {.subject = "private headers",
            .facts = {{.label = "the headers", .value = digest_},
                      {.label = "the process", .value = std::to_string(::getpid())}}};
  }

  /// Private headers may use half of the cache's limit. Each process can evict only its own headers.
  bool make_room(std::uint64_t bytes) {
    const std::uint64_t budget = cache_.disk_bytes() / 2;
    if (bytes > budget) return false;
    const std::scoped_lock lock(all_.mutex_);
    for (auto oldest = all_.entries_.rbegin(); *total_ + bytes > budget; ++oldest) {
      if (oldest == all_.entries_.rend()) return false;
      oldest->file = nullptr;
    }
    return true;
  }

  Entry* touch() {
    std::list<Entry>& entries = all_.entries_;
    const auto found = std::ranges::find(entries, digest_, &Entry::digest);
    if (found == entries.end()) return nullptr;
    entries.splice(entries.begin(), entries, found);
    return &entries.front();
  }

  Entry& entry() {
    if (Entry* found = touch()) return *found;
    if (all_.entries_.size() == max_entries) all_.entries_.pop_back();
    return all_.entries_.emplace_front(Entry{.digest = digest_});
  }

  PrivatePchCache& all_;
  Cache& cache_;
  std::string digest_;
  PchBytes total_;
};

std::unique_ptr<PchCacheEntry> PrivatePchCache::entry_for(Cache& cache, std::string digest, PchBytes total) {
  return std::make_unique<PrivatePchEntry>(*this, cache, std::move(digest), std::move(total));
}

void PrivatePchCache::clear() noexcept {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

}  // namespace cukload::detail
