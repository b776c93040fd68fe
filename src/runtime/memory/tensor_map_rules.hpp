#pragma once

// What a tiled tensor map may describe. Nothing here calls the driver, so a plan can be checked without a GPU.

#include <cukload/device_info.hpp>
#include <cukload/tensor_map.hpp>

#include <cstddef>

namespace cukload::detail {

inline constexpr std::size_t max_tensor_rank = 5;
inline constexpr std::size_t tensor_map_bytes = 128;

/// The memory that a tensor lies in.
struct TensorMemory {
  DeviceAddress address = 0;  ///< Before anything is allocated, the offset from an allocation's start will do.
  std::size_t bytes = 0;
  Scalar element = Scalar::none;
  std::size_t element_size = 0;  ///< 0 for untyped memory.
};

/// `layout` with every default filled in. Throws `bad_argument` for the first rule that the layout breaks.
[[nodiscard]] TensorLayout checked_layout(TensorLayout layout, const TensorMemory& memory);

/// Throws `unavailable` for a GPU that has no TMA.
void require_tensor_maps(const DeviceInfo& device);

}  // namespace cukload::detail
