#include "job/plan/plan.hpp"
#include "runtime/memory/tensor_map_rules.hpp"

#include <cstring>

namespace cukload::job {

std::vector<std::byte> Binding::resolved(std::span<const std::uint64_t> addresses) const {
  std::vector<std::byte> value = bytes;
  for (const AddressPlace& place : places) {
    const std::uint64_t address = addresses[place.buffer] + place.offset;
    std::memcpy(value.data() + place.at, &address, sizeof address);
  }
  return value;
}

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

Dim3 Plan::grid_in_programs(Dim3 grid) const noexcept {
  return program.given() && grid.given() ? Dim3(grid.x / program.x, grid.y / program.y, grid.z / program.z) : grid;
}

}  // namespace cukload::job
