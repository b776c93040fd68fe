#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cukload::job {

/// What a coordinate outside a texture reads.
enum class Addressing : std::uint8_t { clamp, border, wrap, mirror };

/// How a texture object reads its buffer.
struct TextureSampling {
  bool in_array = false;  ///< Over a copy in a CUDA array, as all but `tex1Dfetch` need.
  bool interpolates = false;
  bool normalized = false;  ///< Coordinates run from 0 to 1.
  bool unit_range = false;  ///< Integers are read as floats from 0 or -1 to 1.
  Addressing addressing = Addressing::clamp;
  std::size_t channels = 0;            ///< The numbers in a texel; 0 until the buffer has told.
  std::vector<std::size_t> extents{};  ///< In texels: width, then any height and depth.
};

}  // namespace cukload::job
