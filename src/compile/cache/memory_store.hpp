#pragma once

#include "compile/cache/cache.hpp"

#include <cstddef>
#include <list>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

namespace cukload::detail {

/// A thread-safe LRU cache of payloads in memory.
class MemoryStore {
public:
  struct Hit {
    Cache::Payload payload{};
    bool refresh_due = false;  ///< Whether the entry on disk is due to be marked as used.
  };

  MemoryStore(std::size_t bound, int refresh_ms) : bound_(bound), refresh_ms_(refresh_ms) {}

  [[nodiscard]] Hit find(const CacheKey& key);
  void store(const CacheKey& key, Cache::Payload payload);
  void clear();

private:
  struct Item {
    std::string facts{};
    Cache::Payload payload{};
    double refreshed_ms = 0;

    [[nodiscard]] std::size_t bytes() const noexcept;
  };

  void remove(std::list<Item>::iterator item);

  std::size_t bound_;
  int refresh_ms_;
  std::mutex mutex_;
  std::size_t bytes_ = 0;
  std::list<Item> items_;  ///< The most recently used first.
  std::unordered_map<std::string_view, std::list<Item>::iterator> by_facts_;
};

}  // namespace cukload::detail
