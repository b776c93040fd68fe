#pragma once

// Typed access to bytes, for loops that choose their type once.

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cukload::job {

template <class T>
[[nodiscard]] T load(const std::byte* data, std::size_t index) noexcept {
  T value{};
  std::memcpy(&value, data + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store(std::byte* data, std::size_t index, T value) noexcept {
  std::memcpy(data + index * sizeof(T), &value, sizeof(T));
}

/// Calls `action` with a zero of the unsigned type that has `size` bytes: 1, 2, 4 or 8.
template <class Action>
auto with_bits(std::size_t size, const Action& action) {
  switch (size) {
    case 1: return action(std::uint8_t{});
    case 2: return action(std::uint16_t{});
    case 4: return action(std::uint32_t{});
    default: return action(std::uint64_t{});
  }
}

}  // namespace cukload::job
