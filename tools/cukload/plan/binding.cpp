#include "plan/plan.hpp"

#include <cstring>

namespace cukload::cli {

std::vector<std::byte> Binding::resolved(std::span<const std::uint64_t> addresses) const {
  std::vector<std::byte> value = bytes;
  for (const AddressPlace& place : places) {
    const std::uint64_t address = addresses[place.buffer] + place.offset;
    std::memcpy(value.data() + place.at, &address, sizeof address);
  }
  return value;
}

std::optional<std::size_t> Plan::find_buffer(std::string_view name) const {
  for (std::size_t index = 0; index < buffers.size(); ++index) {
    if (buffers[index].name == name) return index;
  }
  for (std::size_t index = 0; index < params.size(); ++index) {
    const Binding& param = params[index];
    const bool named = param.name == name || name == "arg" + std::to_string(index);
    if (named && param.places.size() == 1) return param.places.front().buffer;
  }
  return std::nullopt;
}

Dim3 Plan::as_typed(Dim3 grid) const noexcept {
  return program.given() && grid.given() ? Dim3(grid.x / program.x, grid.y / program.y, grid.z / program.z) : grid;
}

}  // namespace cukload::cli
