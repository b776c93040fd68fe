#pragma once

// Binary serialisation, for cache entries, messages to workers and embedded kernels. The encoding must never change,
// because embedded kernels and the keys of stored tuning results outlast a release.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace cukload::detail {

/// A struct becomes serialisable by listing its fields: `static auto fields(auto& self) { return std::tie(self.a); }`.
template <class T>
concept HasFields = requires(T& value) { T::fields(value); };

template <class T>
void pack_into(std::string& bytes, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (HasFields<T>) {
    std::apply([&](const auto&... field) { (pack_into(bytes, field), ...); }, T::fields(value));
  } else {
    pack_into(bytes, std::uint64_t{value.size()});
    if constexpr (std::is_same_v<T, std::string>) {
      bytes += value;
    } else {
      for (const auto& item : value) pack_into(bytes, item);
    }
  }
}

/// Reads a value from the front of `bytes` and consumes it. Returns false if the bytes end too soon. Every stored size
/// is checked against the bytes that remain.
template <class T>
[[nodiscard]] bool unpack_from(std::string_view& bytes, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    if (bytes.size() < sizeof value) return false;
    if constexpr (std::is_same_v<T, bool>) {
      value = bytes.front() != 0;
    } else {
      std::memcpy(&value, bytes.data(), sizeof value);
    }
    bytes.remove_prefix(sizeof value);
    return true;
  } else if constexpr (HasFields<T>) {
    return std::apply([&](auto&... field) { return (unpack_from(bytes, field) && ...); }, T::fields(value));
  } else {
    std::uint64_t size = 0;
    if (!unpack_from(bytes, size) || size > bytes.size()) return false;
    value.clear();
    if constexpr (std::is_same_v<T, std::string>) {
      value = bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else {
      while (value.size() < size) {
        if (!unpack_from(bytes, value.emplace_back())) return false;
      }
    }
    return true;
  }
}

/// Serialises a number, an enum, a string, a vector, or a struct of such values.
template <class T>
[[nodiscard]] std::string pack(const T& value) {
  std::string bytes;
  pack_into(bytes, value);
  return bytes;
}

/// Returns false unless `bytes` hold exactly one `T`.
template <class T>
[[nodiscard]] bool unpack(std::string_view bytes, T& value) {
  return unpack_from(bytes, value) && bytes.empty();
}

}  // namespace cukload::detail
