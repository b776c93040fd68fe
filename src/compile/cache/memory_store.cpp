#include "compile/cache/memory_store.hpp"

#include "support/phase_timer.hpp"
#include "support/serialise.hpp"

#include <iterator>
#include <utility>

namespace cukload::detail {

std::size_t MemoryStore::Item::bytes() const noexcept {
  constexpr std::size_t bookkeeping = 256;
  return facts.capacity() + payload->capacity() + bookkeeping;
}

MemoryStore::Hit MemoryStore::find(const CacheKey& key) {
  const std::string facts = pack(key.facts);
  const std::scoped_lock lock(mutex_);
  const auto found = by_facts_.find(facts);
  if (found == by_facts_.end()) return {};
  items_.splice(items_.begin(), items_, found->second);
  Item& item = items_.front();
  const double now = now_ms();
  const bool due = now - item.refreshed_ms >= refresh_ms_;
  if (due) item.refreshed_ms = now;
  return {.payload = item.payload, .refresh_due = due};
}

void MemoryStore::store(const CacheKey& key, Cache::Payload payload) {
  Item item{.facts = pack(key.facts), .payload = std::move(payload), .refreshed_ms = now_ms()};
  const std::scoped_lock lock(mutex_);
  if (const auto old = by_facts_.find(item.facts); old != by_facts_.end()) remove(old->second);
  if (item.bytes() > bound_) return;
  while (bytes_ > bound_ - item.bytes()) remove(std::prev(items_.end()));
  items_.push_front(std::move(item));
  bytes_ += items_.front().bytes();
  by_facts_.emplace(items_.front().facts, items_.begin());
}

void MemoryStore::clear() {
  const std::scoped_lock lock(mutex_);
  by_facts_.clear();
  items_.clear();
  bytes_ = 0;
}

void MemoryStore::remove(std::list<Item>::iterator item) {
  bytes_ -= item->bytes();
  by_facts_.erase(item->facts);
  items_.erase(item);
}

}  // namespace cukload::detail
