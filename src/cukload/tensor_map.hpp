#pragma once

#include <cukload/buffer.hpp>
#include <cukload/detail/argument.hpp>
#include <cukload/export.hpp>
#include <cukload/native.hpp>
#include <cukload/signature.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace cukload {

/// How a box's rows are shuffled in shared memory, to avoid bank conflicts. The number is the size of the span that is
/// shuffled.
enum class Swizzle { none, bytes_32, bytes_64, bytes_128 };

/// A tensor in device memory, and the box of it that one TMA copy moves. Each list counts elements and is in
/// the order of a C array or of NumPy, the outermost dimension first. Fields are only ever appended.
struct TensorLayout {
  std::vector<std::int64_t> shape{};    ///< One to five extents. By default, the whole buffer in one dimension.
  std::vector<std::int64_t> box{};      ///< One extent for each dimension of the shape.
  std::vector<std::int64_t> strides{};  ///< One for each dimension, and the last must be 1. By default, dense.
  std::vector<std::int64_t> steps{};    ///< The step between copied elements in each dimension. By default, 1.
  Scalar type = Scalar::none;           ///< By default, the buffer's element type. Set it for `f16` and `bf16`.
  Swizzle swizzle = Swizzle::none;
  std::size_t l2_promotion_bytes = 0;  ///< How much L2 fetches at a time: 64, 128 or 256, or 0 for no promotion.
  bool fill_with_nan = false;          ///< Elements outside the tensor read as NaN, not as zero.
};

/// A descriptor for the Tensor Memory Accelerator of sm_90 and later. A tensor map is passed to a kernel as a
/// `const __grid_constant__ CUtensorMap`, and keeps its buffer alive.
class CUKLOAD_API TensorMap {
public:
  /// Throws `bad_argument`, naming the rule, for a layout that the hardware can't copy or the buffer can't hold.
  TensorMap(Memory memory, const TensorLayout& layout) : TensorMap(std::move(memory), layout, Scalar::none, 0) {}
  template <class T>
  TensorMap(const Buffer<T>& buffer, const TensorLayout& layout)
      : TensorMap(buffer, layout, detail::scalar_of<T>(), sizeof(T)) {}

  [[nodiscard]] const Memory& memory() const noexcept { return memory_; }
  /// The `CUtensorMap`, which lies within this object.
  [[nodiscard]] const CUtensorMap_st* native() const noexcept {
    return reinterpret_cast<const CUtensorMap_st*>(bytes_.data());
  }

private:
  TensorMap(Memory memory, const TensorLayout& layout, Scalar element, std::size_t element_size);

  alignas(128) std::array<std::byte, 128> bytes_{};
  Memory memory_;
};

}  // namespace cukload
