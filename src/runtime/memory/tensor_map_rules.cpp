#include "runtime/memory/tensor_map_rules.hpp"

#include "image/arguments/scalar.hpp"
#include "image/target.hpp"
#include "runtime/launch/launch_shape.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::detail {
namespace {

using Extents = std::vector<std::int64_t>;

constexpr auto refused = ErrorCode::bad_argument;
constexpr std::int64_t alignment = 16;
constexpr std::int64_t max_extent = std::int64_t{1} << 32;
constexpr std::int64_t stride_limit = std::int64_t{1} << 40;
constexpr std::int64_t max_box_extent = 256;
constexpr std::int64_t max_step = 8;

std::string text_of(const Extents& extents) {
  std::vector<std::string> parts;
  for (const std::int64_t extent : extents) parts.push_back(std::to_string(extent));
  return join(parts, "x");
}

std::int64_t element_bytes(const TensorLayout& layout) { return static_cast<std::int64_t>(size_of(layout.type)); }

Scalar element_type(Scalar given, const TensorMemory& memory) {
  if (given == Scalar::none) {
    // A struct such as __half is moved as its bits.
    const Scalar own = memory.element != Scalar::none ? memory.element : integer_of_size(memory.element_size, false);
    if (own == Scalar::none) fail(refused, "the buffer doesn't tell what numbers it holds; set the layout's type");
    return own;
  }
  if (size_of(given) == 0) fail(refused, "the layout's type is no Scalar");
  const bool holds_bits =
      memory.element == Scalar::none || memory.element == integer_of_size(memory.element_size, false);
  if (!holds_bits && given != memory.element) {
    fail(refused, "the buffer holds {}, not {}; leave the type out, or reinterpret the buffer with as<T>()",
         to_string(memory.element), to_string(given));
  }
  return given;
}

void check_rank(const Extents& list, std::string_view what, const Extents& shape) {
  if (list.size() == shape.size()) return;
  fail(refused, "the {} must have a number for each dimension: the shape {} has {}, but {} {} given", what,
       text_of(shape), shape.size(), list.size(), list.size() == 1 ? "was" : "were");
}

void check_range(const Extents& list, std::string_view what, std::int64_t most, std::string_view remedy) {
  for (std::size_t axis = 0; axis < list.size(); ++axis) {
    if (list[axis] >= 1 && list[axis] <= most) continue;
    fail(refused, "each {} must be from 1 to {}, but dimension {} of {} has {}{}", what,
         grouped(static_cast<std::uint64_t>(most)), axis, text_of(list), list[axis], list[axis] > most ? remedy : "");
  }
}

/// Multiplies without overflow, by capping the product at `stride_limit`. A later check refuses that value.
std::int64_t capped_product(std::int64_t stride, std::int64_t extent) {
  return stride > stride_limit / extent ? stride_limit : stride * extent;
}

Extents dense_strides(const Extents& shape) {
  Extents strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    strides[axis - 1] = capped_product(strides[axis], shape[axis]);
  }
  return strides;
}

void check_strides(const TensorLayout& layout) {
  const Extents& strides = layout.strides;
  const std::int64_t size = element_bytes(layout);
  if (strides.back() != 1) {
    fail(refused,
         "the last stride must be 1, not {}, as TMA copies rows of neighbouring elements; put that dimension last",
         strides.back());
  }
  for (std::size_t axis = strides.size() - 1; axis-- > 0;) {
    const std::int64_t stride = strides[axis];
    if (stride >= stride_limit / size) {
      fail(refused,
           "a stride must be below 2^40 bytes, but dimension {} has at least {} x {}; map a part of the tensor", axis,
           stride, counted(size_of(layout.type), "byte"));
    }
    if (const std::int64_t inner = capped_product(strides[axis + 1], layout.shape[axis + 1]); stride < inner) {
      fail(refused,
           "a stride must span the next dimension, but dimension {} has {} where that takes {} elements; list the "
           "dimensions from the largest stride down",
           axis, stride, inner);
    }
    if (const std::int64_t unit = alignment / size; stride % unit != 0) {
      fail(refused, "a stride must be a multiple of 16 bytes, but dimension {} has {} x {} = {}; pad it to {} elements",
           axis, stride, size, stride * size, (stride / unit + 1) * unit);
    }
  }
}

void check_fits(const TensorLayout& layout, std::size_t bytes) {
  // The strides are nested, so all but the outermost dimension together come to less than 2^40.
  std::uint64_t inner = 1;
  for (std::size_t axis = 1; axis < layout.shape.size(); ++axis) {
    inner += static_cast<std::uint64_t>((layout.shape[axis] - 1) * layout.strides[axis]);
  }
  std::uint64_t needed = 0;
  const bool overflows = __builtin_mul_overflow(layout.shape[0] - 1, layout.strides[0], &needed) ||
                         __builtin_add_overflow(needed, inner, &needed);
  const std::uint64_t held = bytes / size_of(layout.type);
  if (!overflows && needed <= held) return;
  fail(refused,
       "the tensor must fit its buffer, but {} spans {} {} and the buffer holds {}; shrink the shape or strides",
       text_of(layout.shape), overflows ? "over 2^64" : grouped(needed), to_string(layout.type), grouped(held));
}

std::int64_t swizzle_bytes(Swizzle swizzle) {
  switch (swizzle) {
    case Swizzle::none: return 0;
    case Swizzle::bytes_32: return 32;
    case Swizzle::bytes_64: return 64;
    case Swizzle::bytes_128: return 128;
  }
  fail(refused, "the layout's swizzle is no Swizzle");
}

void check_box(const TensorLayout& layout) {
  check_range(layout.box, "extent of the box", max_box_extent, "; copy it as several boxes");
  check_range(layout.steps, "step", max_step, "; use a larger stride instead");
  if (layout.steps.back() != 1) {
    fail(refused, "the last step must be 1, not {}, as TMA can't skip elements within a row", layout.steps.back());
  }
  const std::int64_t size = element_bytes(layout);
  const std::int64_t row = layout.box.back();
  if (const std::int64_t unit = alignment / size; row % unit != 0) {
    fail(refused, "a row of the box must be a multiple of 16 bytes, but it has {} x {} = {}; make its last extent {}",
         row, size, row * size, (row / unit + 1) * unit);
  }
  if (const std::int64_t span = swizzle_bytes(layout.swizzle); span != 0 && row * size > span) {
    fail(refused,
         "a row of the box must fit the swizzle's {} bytes, but it has {} x {} = {}; make its last extent at most {}",
         span, row, size, row * size, span / size);
  }
  std::uint64_t bytes = size_of(layout.type);
  for (std::size_t axis = 0; axis < layout.box.size(); ++axis) {
    bytes *= static_cast<std::uint64_t>((layout.box[axis] - 1) / layout.steps[axis] + 1);
  }
  if (const std::size_t room = any_device().max_shared_bytes_per_block; bytes > room) {
    fail(refused, "the box must fit in shared memory, but {} takes {} and a block has at most {}; make it smaller",
         text_of(layout.box), byte_size(bytes), byte_size(room));
  }
}

void check_options(const TensorLayout& layout) {
  if (const std::size_t bytes = layout.l2_promotion_bytes; bytes != 0 && bytes != 64 && bytes != 128 && bytes != 256) {
    fail(refused, "L2 promotion must be 0, 64, 128 or 256 bytes, not {}", bytes);
  }
  if (layout.fill_with_nan && (!is_floating(layout.type) || size_of(layout.type) == 1)) {
    fail(refused, "filling with NaN needs f16, bf16, f32 or f64, not {}; set the type, or fill with zeros",
         to_string(layout.type));
  }
}

void complete_and_check(TensorLayout& layout, const TensorMemory& memory) {
  if (memory.bytes == 0) fail(refused, "the buffer is empty, and a tensor needs at least one element");
  layout.type = element_type(layout.type, memory);
  if (const DeviceAddress excess = memory.address % alignment; excess != 0) {
    fail(refused, "the tensor must start at a multiple of 16 bytes, but it starts {} past one; move the view's start",
         counted(excess, "byte"));
  }
  if (layout.shape.empty()) layout.shape = {static_cast<std::int64_t>(memory.bytes / size_of(layout.type))};
  if (layout.shape.size() > max_tensor_rank) {
    fail(refused, "a tensor has at most {} dimensions, but {} has {}; merge neighbouring ones", max_tensor_rank,
         text_of(layout.shape), layout.shape.size());
  }
  check_range(layout.shape, "extent of the shape", max_extent, "; split it into two dimensions");
  if (layout.strides.empty()) layout.strides = dense_strides(layout.shape);
  if (layout.steps.empty()) layout.steps.assign(layout.shape.size(), 1);
  check_rank(layout.box, "box", layout.shape);
  check_rank(layout.strides, "strides", layout.shape);
  check_rank(layout.steps, "steps", layout.shape);
  check_strides(layout);
  check_fits(layout, memory.bytes);
  check_box(layout);
  check_options(layout);
}

}  // namespace

TensorLayout checked_layout(TensorLayout layout, const TensorMemory& memory) {
  try {
    complete_and_check(layout, memory);
  } catch (const Error& error) {
    fail(error.code(), "can't make a tensor map: {}", error.what());
  }
  return layout;
}

void require_tensor_maps(const DeviceInfo& device) {
  if (parse_target(device.arch).number >= 90) return;
  fail(ErrorCode::unavailable, "can't make a tensor map: TMA needs sm_90 or later, and {} is {}", device.name,
       device.arch);
}

}  // namespace cukload::detail
