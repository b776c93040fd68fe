#include "runtime/memory/memory_owners.hpp"

#include "runtime/driver.hpp"
#include "runtime/spin_then_lock.hpp"

namespace cukload::detail {

void MemoryOwners::add(DeviceAddress address, std::size_t bytes, std::weak_ptr<const void> owner) {
  const auto lock = spin_then_lock(mutex_);
  ranges_.insert_or_assign(address, OwnedRange{.bytes = bytes, .owner = std::move(owner)});
}

void MemoryOwners::remove(DeviceAddress address) noexcept {
  if (is_forked_child()) return;
  const std::scoped_lock lock(mutex_);
  ranges_.erase(address);
}

std::shared_ptr<const void> MemoryOwners::find(DeviceAddress address) const {
  const std::scoped_lock lock(mutex_);
  auto after = ranges_.upper_bound(address);
  if (after == ranges_.begin()) return nullptr;
  const auto& [start, range] = *--after;
  return address - start < range.bytes ? range.owner.lock() : nullptr;
}

}  // namespace cukload::detail
