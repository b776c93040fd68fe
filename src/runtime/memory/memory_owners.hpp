#pragma once

#include <cukload/native.hpp>

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace cukload::detail {

/// Finds what owns an address: an allocation or a module's global. A graph uses this to keep alive
/// whatever its arguments point to, even through a raw pointer or a struct's field.
class MemoryOwners {
public:
  /// Replaces any earlier entry for the same address.
  void add(DeviceAddress address, std::size_t bytes, std::weak_ptr<const void> owner);
  /// Call it before the memory is freed, since another thread may then get the same address.
  void remove(DeviceAddress address) noexcept;
  /// Null for memory that cukload doesn't own.
  [[nodiscard]] std::shared_ptr<const void> find(DeviceAddress address) const;

private:
  struct OwnedRange {
    std::size_t bytes = 0;
    std::weak_ptr<const void> owner{};
  };

  mutable std::mutex mutex_;
  std::map<DeviceAddress, OwnedRange> ranges_;
};

}  // namespace cukload::detail
