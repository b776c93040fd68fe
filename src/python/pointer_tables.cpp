#include "python/pointer_tables.hpp"

#include "python/binding.hpp"

#include <cstddef>

namespace cukload::python {

Memory PointerTables::get(int device, const std::vector<DeviceAddress>& addresses) {
  constexpr std::size_t most_kept = 256;
  const std::scoped_lock lock(mutex_);
  std::pair key(device, addresses);
  if (const auto found = recent_.find(key); found != recent_.end()) return found->second;
  if (recent_.size() == most_kept) recent_.clear();
  return recent_.emplace(std::move(key), device_at(device).upload(addresses)).first->second;
}

}  // namespace cukload::python
