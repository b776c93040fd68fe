#include "image/names/demangle_cache.hpp"

#include "image/names/symbol.hpp"

#include <algorithm>

namespace cukload::detail {

void DemangleCache::apply(KernelInfo& kernel) {
  if (recall(kernel)) return;
  apply_symbol(kernel);
  remember(kernel);
}

bool DemangleCache::recall(KernelInfo& kernel) {
  const auto same_place = [](const Parameter& a, const Parameter& b) {
    return a.offset == b.offset && a.size == b.size;
  };
  const std::scoped_lock lock(mutex_);
  const auto known = entries_.find(kernel.symbol);
  if (known == entries_.end() || !std::ranges::equal(known->second.params, kernel.params, same_place)) return false;
  kernel.name = known->second.name;
  kernel.params = known->second.params;
  return true;
}

void DemangleCache::remember(const KernelInfo& kernel) {
  // The members that repeat a kernel are adjacent in a library, so clearing a full cache loses little.
  constexpr std::size_t most_bytes = std::size_t{16} << 20U;
  const std::scoped_lock lock(mutex_);
  if (bytes_ > most_bytes) {
    entries_.clear();
    bytes_ = 0;
  }
  bytes_ += sizeof(DemangledKernel) + kernel.symbol.size() + kernel.name.size();
  for (const Parameter& param : kernel.params) bytes_ += sizeof param + param.type.name.size();
  entries_.insert_or_assign(kernel.symbol, DemangledKernel{.name = kernel.name, .params = kernel.params});
}

}  // namespace cukload::detail
