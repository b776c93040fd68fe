#include "plan/plan.hpp"
#include "runtime/memory/tensor_map_rules.hpp"

namespace cukload::cli {

std::vector<std::byte> Binding::on_device(std::span<const Memory> memories) const {
  if (tensor) {
    const Memory& whole = memories[places.front().buffer];
    const std::size_t offset = places.front().offset;
    const TensorMap map(whole.view_bytes(offset, whole.size_bytes() - offset), *tensor);
    const auto* const start = reinterpret_cast<const std::byte*>(map.native());
    return {start, start + detail::tensor_map_bytes};
  }
  std::vector<std::uint64_t> addresses;
  for (const Memory& memory : memories) addresses.push_back(memory.native());
  return resolved(addresses);
}

}  // namespace cukload::cli
