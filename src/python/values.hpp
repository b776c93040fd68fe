#pragma once

// Python's numbers, lists and dicts as the bytes of a C++ value, and back.

#include <cukload/tensor_map.hpp>

#include "image/arguments/layout.hpp"
#include "image/arguments/scalar.hpp"
#include "python/placement.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace cukload::python {

/// A tensor map, and the array that it describes.
struct MappedArray {
  std::shared_ptr<const TensorMap> map{};
  nb::object array{};
  DeviceAddress address = 0;
};

/// Returns nothing if the value is no real number. An array of one element is none.
[[nodiscard]] std::optional<detail::Number> number_of(nb::handle value);

/// Throws `bad_argument` if the value is no number, or doesn't fit the type.
[[nodiscard]] detail::Number number_as(nb::handle value, Scalar type);

/// What can be told of a type's layout from the type alone. A struct is opaque.
[[nodiscard]] detail::Layout plain_layout(const Type& type, std::size_t size);

/// Writes the value into `bytes`, which begin as zeros. Throws `bad_argument`, naming the field.
void encode(nb::handle value, const detail::Layout& layout, std::span<std::byte> bytes, CallPlacement& placement,
            bool takes_strides = false);

/// A struct becomes a dict, an array a list, a pointer its address, and an opaque value `bytes`.
[[nodiscard]] nb::object decode(std::span<const std::byte> bytes, const detail::Layout& layout);

}  // namespace cukload::python
