#include "runtime/memory/tensor_map_rules.hpp"

#include "harness/check.hpp"

#include <limits>

namespace cukload::test {
namespace {

using detail::checked_layout;
using detail::TensorMemory;
using Extents = std::vector<std::int64_t>;

constexpr std::int64_t two_to_32 = std::int64_t{1} << 32;
constexpr TensorMemory floats{
    .address = 0x1000, .bytes = std::size_t{4} << 20, .element = Scalar::f32, .element_size = 4};
constexpr TensorMemory endless{.bytes = std::numeric_limits<std::size_t>::max()};

void refused(const TensorLayout& layout, std::initializer_list<std::string_view> parts,
             const TensorMemory& memory = floats) {
  check_error(ErrorCode::bad_argument, parts, [&] { (void)checked_layout(layout, memory); });
}

TEST_CASE("a layout's defaults are the whole buffer, dense, in its own type") {
  const TensorLayout line = checked_layout({.box = {256}}, floats);
  CHECK(line.shape == Extents{1 << 20});
  CHECK(line.type == Scalar::f32);
  const TensorLayout solid = checked_layout({.shape = {3, 5, 8}, .box = {1, 2, 4}}, floats);
  CHECK(solid.strides == Extents{40, 8, 1});
  CHECK(solid.steps == Extents{1, 1, 1});
}

TEST_CASE("the type is the buffer's, unless that holds only bits") {
  CHECK(checked_layout({.box = {8}}, {.bytes = 64, .element_size = 2}).type == Scalar::u16);
  const TensorMemory bits{.bytes = 64, .element = Scalar::u16, .element_size = 2};
  CHECK(checked_layout({.box = {8}, .type = Scalar::bf16}, bits).type == Scalar::bf16);
  refused({.box = {8}}, {"set the layout's type"}, {.bytes = 64});
  refused({.box = {8}, .type = Scalar::i32}, {"holds f32, not i32"});
}

TEST_CASE("the memory must be aligned, and hold the tensor") {
  refused({.box = {4}}, {"can't make a tensor map", "empty"}, {});
  refused({.box = {4}, .type = Scalar::f32}, {"multiple of 16 bytes", "4 bytes past"}, {.address = 20, .bytes = 64});
  refused({.shape = {1025, 1024}, .box = {4, 4}}, {"fit its buffer", "1,049,600 f32", "1,048,576"});
  // The last row needs no padding after it.
  const TensorLayout padded{.shape = {2, 3}, .box = {1, 4}, .strides = {4, 1}, .type = Scalar::f32};
  CHECK(checked_layout(padded, {.bytes = 28}).strides == Extents{4, 1});
  refused(padded, {"spans 7", "holds 6"}, {.bytes = 27});
  refused({.shape = {two_to_32, 16}, .box = {1, 16}, .strides = {two_to_32 * 128, 1}, .type = Scalar::u8},
          {"over 2^64"}, endless);
}

TEST_CASE("a shape has one to five extents, each up to 2^32") {
  refused({.shape = {1, 1, 1, 1, 1, 4}, .box = {1, 1, 1, 1, 1, 4}}, {"at most 5 dimensions", "has 6"});
  refused({.shape = {4, 0}, .box = {1, 4}}, {"extent of the shape", "dimension 1", "has 0"});
  refused({.shape = {-4}, .box = {4}}, {"has -4"});
  CHECK(checked_layout({.shape = {two_to_32}, .box = {16}, .type = Scalar::u8}, endless).shape.size() == 1);
  refused({.shape = {two_to_32 + 1}, .box = {4}}, {"4,294,967,296", "split"});
  refused({.shape = {4, 4}, .box = {4}}, {"box", "has 2, but 1 was given"});
  refused({.shape = {4, 4}, .box = {4, 4}, .strides = {4}}, {"strides", "has 2, but 1 was given"});
  refused({.shape = {4, 4}, .box = {4, 4}, .steps = {1}}, {"steps", "has 2, but 1 was given"});
}

TEST_CASE("strides are nested multiples of 16 bytes below 2^40") {
  refused({.shape = {8, 30}, .box = {4, 4}}, {"multiple of 16 bytes", "30 x 4 = 120", "pad it to 32"});
  refused({.shape = {8, 8}, .box = {4, 4}, .strides = {1, 8}}, {"last stride must be 1"});
  refused({.shape = {8, 8}, .box = {4, 4}, .strides = {4, 1}}, {"span the next dimension", "has 4", "takes 8"});
  refused({.shape = {8, 8}, .box = {4, 4}, .strides = {-8, 1}}, {"has -8"});
  refused({.shape = {1, 8}, .box = {1, 4}, .strides = {two_to_32 * 64, 1}}, {"below 2^40"});
  refused({.shape = {two_to_32, two_to_32, two_to_32, two_to_32}, .box = {1, 1, 1, 4}}, {"below 2^40"});
}

TEST_CASE("a box suits the hardware, its swizzle and shared memory") {
  const Extents shape{1024, 1024};
  refused({.shape = shape, .box = {257, 4}}, {"from 1 to 256", "has 257", "several boxes"});
  refused({.shape = shape, .box = {0, 4}}, {"from 1 to 256", "has 0"});
  refused({.shape = shape, .box = {4, 6}}, {"multiple of 16 bytes", "6 x 4 = 24", "last extent 8"});
  refused({.shape = shape, .box = {4, 32}, .swizzle = Swizzle::bytes_64}, {"swizzle's 64 bytes", "at most 16"});
  CHECK(checked_layout({.shape = shape, .box = {4, 32}, .swizzle = Swizzle::bytes_128}, floats).box.back() == 32);
  refused({.shape = shape, .box = {256, 256}}, {"shared memory", "256 KiB", "227 KiB"});
  CHECK(checked_layout({.shape = shape, .box = {256, 256}, .steps = {2, 1}}, floats).steps.front() == 2);
  refused({.shape = shape, .box = {4, 4}, .steps = {9, 1}}, {"step", "from 1 to 8"});
  refused({.shape = shape, .box = {4, 4}, .steps = {1, 2}}, {"last step must be 1"});
}

TEST_CASE("promotion and filling take only what the hardware has") {
  refused({.box = {4}, .l2_promotion_bytes = 32}, {"0, 64, 128 or 256", "not 32"});
  refused({.box = {4}, .type = Scalar::i32, .fill_with_nan = true}, {"NaN", "not i32"}, {.bytes = 64});
  refused({.box = {16}, .type = Scalar::f8e4m3, .fill_with_nan = true}, {"NaN"}, {.bytes = 64});
}

TEST_CASE("a GPU older than sm_90 is named") {
  CHECK_NOTHROW(detail::require_tensor_maps({.arch = "sm_100"}));
  check_error(ErrorCode::unavailable, {"sm_90 or later", "NVIDIA A100 is sm_80"},
              [] { detail::require_tensor_maps({.name = "NVIDIA A100", .arch = "sm_80"}); });
}

}  // namespace
}  // namespace cukload::test
