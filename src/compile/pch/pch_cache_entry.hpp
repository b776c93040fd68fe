#pragma once

// Storage for precompiled headers. A prefix is the run of leading includes that a precompiled header replaces.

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

/// An open precompiled header, which stays readable even if the cache is pruned.
using PchFile = std::shared_ptr<const Descriptor>;

/// A total of file sizes, shared by all of a dispatcher's compiles.
using PchBytes = std::shared_ptr<std::atomic<std::uint64_t>>;

/// Decides when to precompile a prefix. It is first stored after a compile that began with the prefix.
struct PchHistory {
  std::int32_t attempts = 0;  ///< Attempts since a precompiled header for this prefix was last reused.
  std::int32_t wait = 0;      ///< Compiles to let pass before the next attempt.
  double compile_ms = 0;      ///< The CPU time of the compile that first began with the prefix.
  double prefix_ms = 0;       ///< The CPU time of the prefix alone, if a header was kept for it.
  bool is_quoted = false;     ///< A warning has quoted one of the prefix's headers.

  [[nodiscard]] bool may_serve() const noexcept { return wait == 0 || prefix_ms > 0; }

  static auto fields(auto& self) {
    return std::tie(self.attempts, self.wait, self.compile_ms, self.prefix_ms, self.is_quoted);
  }
};

/// The precompiled header and the history of one prefix.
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

  /// Null if there is no precompiled header.
  [[nodiscard]] virtual PchFile find() = 0;
  /// Nothing if a header can't be made just now.
  [[nodiscard]] virtual std::optional<SideFileWriter> begin() = 0;
  /// Publishes the header that was written. Null if there is no room for it.
  [[nodiscard]] virtual PchFile keep(SideFileWriter& writer) = 0;
  virtual void drop() = 0;
};

/// An entry in the disk cache, shared by every process with the same `layout`. With an empty `layout`, the entry holds
/// only the history. `written` totals the sizes of the headers that are stored.
[[nodiscard]] std::unique_ptr<PchCacheEntry> shared_pch_entry(Cache& cache, const CacheKey& prefix,
                                                              std::string_view layout, PchBytes written);

/// The precompiled headers of one process. Their files are unlinked, so they disappear however the process ends.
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
