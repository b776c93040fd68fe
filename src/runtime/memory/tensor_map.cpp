#include <cukload/tensor_map.hpp>

#include "image/arguments/scalar.hpp"
#include "runtime/context.hpp"
#include "runtime/memory/tensor_map_rules.hpp"
#include "support/access.hpp"

#include <cstring>

namespace cukload {
namespace detail {
namespace {

static_assert(sizeof(CUtensorMap) == tensor_map_bytes);

CUtensorMapDataType native_type(Scalar type) noexcept {
  switch (type) {
    case Scalar::i16:
    case Scalar::u16: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case Scalar::i32: return CU_TENSOR_MAP_DATA_TYPE_INT32;
    case Scalar::u32: return CU_TENSOR_MAP_DATA_TYPE_UINT32;
    case Scalar::i64: return CU_TENSOR_MAP_DATA_TYPE_INT64;
    case Scalar::u64: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
    case Scalar::f16: return CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
    case Scalar::bf16: return CU_TENSOR_MAP_DATA_TYPE_BFLOAT16;
    case Scalar::f32: return CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
    case Scalar::f64: return CU_TENSOR_MAP_DATA_TYPE_FLOAT64;
    default: return CU_TENSOR_MAP_DATA_TYPE_UINT8;  // The driver's only type of one byte.
  }
}

CUtensorMapSwizzle native_swizzle(Swizzle swizzle) noexcept {
  switch (swizzle) {
    case Swizzle::bytes_32: return CU_TENSOR_MAP_SWIZZLE_32B;
    case Swizzle::bytes_64: return CU_TENSOR_MAP_SWIZZLE_64B;
    case Swizzle::bytes_128: return CU_TENSOR_MAP_SWIZZLE_128B;
    default: return CU_TENSOR_MAP_SWIZZLE_NONE;
  }
}

CUtensorMapL2promotion native_promotion(std::size_t bytes) noexcept {
  switch (bytes) {
    case 64: return CU_TENSOR_MAP_L2_PROMOTION_L2_64B;
    case 128: return CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
    case 256: return CU_TENSOR_MAP_L2_PROMOTION_L2_256B;
    default: return CU_TENSOR_MAP_L2_PROMOTION_NONE;
  }
}

/// The driver lists the innermost dimension first.
template <class Number>
std::array<Number, max_tensor_rank> reversed(const std::vector<std::int64_t>& list, std::size_t unit = 1) {
  std::array<Number, max_tensor_rank> numbers{};
  for (std::size_t axis = 0; axis < list.size(); ++axis) {
    numbers.at(list.size() - 1 - axis) = static_cast<Number>(static_cast<std::size_t>(list[axis]) * unit);
  }
  return numbers;
}

CUtensorMap encode(Context& context, DeviceAddress address, const TensorLayout& layout) {
  const auto shape = reversed<cuuint64_t>(layout.shape);
  const auto strides = reversed<cuuint64_t>(layout.strides, size_of(layout.type));
  const auto box = reversed<cuuint32_t>(layout.box);
  const auto steps = reversed<cuuint32_t>(layout.steps);
  const CUtensorMapFloatOOBfill fill =
      layout.fill_with_nan ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
  void* const start = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)

  CUtensorMap map{};
  const Context::Scope scope(context);
  // The innermost stride is implied, so the driver's list begins with the second.
  context.check(context.cuda().cuTensorMapEncodeTiled(
                    &map, native_type(layout.type), static_cast<cuuint32_t>(layout.shape.size()), start, shape.data(),
                    &strides[1], box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                    native_swizzle(layout.swizzle), native_promotion(layout.l2_promotion_bytes), fill),
                "make a tensor map");
  return map;
}

}  // namespace

Argument Argument::of(const TensorMap& map) noexcept {
  return {.kind = Kind::object, .size = tensor_map_bytes, .bits = map.memory().native(), .referent = map.native()};
}

}  // namespace detail

TensorMap::TensorMap(Memory memory, const TensorLayout& layout, Scalar element, std::size_t element_size)
    : memory_(std::move(memory)) {
  const TensorLayout checked = detail::checked_layout(
      layout,
      {.address = memory_.native(), .bytes = memory_.size_bytes(), .element = element, .element_size = element_size});
  detail::Context& context = *detail::Access::context(memory_);
  detail::require_tensor_maps(context.info());
  const CUtensorMap map = detail::encode(context, memory_.native(), checked);
  std::memcpy(bytes_.data(), &map, sizeof map);
}

}  // namespace cukload
