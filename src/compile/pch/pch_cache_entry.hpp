#pragma once

// Where precompiled headers, and what is known about the prefixes that they stand for, are kept.

#include "compile/cache/cache.hpp"
#include "support/os/file.hpp"

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace cukload::detail {

/// An open precompiled header. Pruning can't take it from under a compile.
using PchFile = std::shared_ptr<const Descriptor>;

/// A sum of file sizes that a whole engine shares.
using PchBytes = std::shared_ptr<std::atomic<std::uint64_t>>;

/// Kept for a prefix once a compile that began with it was slow.
struct PchHistory {
  std::int32_t attempts = 0;  ///< Headers made for it since one last served a later compile.
  std::int32_t wait = 0;      ///< Slow compiles to let pass before the next attempt.

  static auto fields(auto& self) { return std::tie(self.attempts, self.wait); }
};

/// The place of one prefix's header and note.
class PchCacheEntry {
public:
  PchCacheEntry() = default;
  PchCacheEntry(const PchCacheEntry&) = delete;
  PchCacheEntry(PchCacheEntry&&) = delete;
  PchCacheEntry& operator=(const PchCacheEntry&) = delete;
  PchCacheEntry& operator=(PchCacheEntry&&) = delete;
  virtual ~PchCacheEntry() = default;

  [[nodiscard]] virtual std::optional<PchHistory> history() = 0;
  virtual void set_history(const PchHistory& history) = 0;

  /// Null if there is none.
  [[nodiscard]] virtual PchFile find() = 0;
  /// Nothing if a header can't be made just now.
  [[nodiscard]] virtual std::optional<SideFileWriter> begin() = 0;
  /// Null if there is no room for what was written to `writer`.
  [[nodiscard]] virtual PchFile keep(SideFileWriter& writer) = 0;
  virtual void drop() = 0;
};

/// In the cache, for every process with the same `layout`. With an empty one, it holds only the note.
/// `written` counts the headers that were put there.
[[nodiscard]] std::unique_ptr<PchCacheEntry> shared_pch_entry(Cache& cache, const CacheKey& prefix,
                                                              std::string_view layout, PchBytes written);

/// The headers of one process. Their files have no name, so they go when it does, however it ends.
class PrivatePchCache {
public:
  /// `total` counts the private headers that exist.
  [[nodiscard]] std::unique_ptr<PchCacheEntry> entry_for(Cache& cache, std::string digest, PchBytes total);
  void clear() noexcept;

private:
  class PrivatePchEntry;
  struct Entry {
    std::string digest{};
    PchHistory history{};
    PchFile file{};
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  ///< The most recently used first.
};

}  // namespace cukload::detail
