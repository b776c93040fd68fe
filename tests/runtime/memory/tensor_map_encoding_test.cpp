// What reaches the driver, on the stand-in.

#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "stand_in/stand_in.hpp"

#include <cuda.h>

namespace cukload::test {
namespace {

TEST_CASE("the driver gets the innermost dimension first, and strides in bytes") {
  const auto halves = Device().allocate<std::uint16_t>(10'000);
  const TensorMap map(halves.view(8), {.shape = {3, 20, 60},
                                       .box = {2, 10, 32},
                                       .strides = {2048, 64, 1},
                                       .steps = {1, 2, 1},
                                       .type = Scalar::bf16,
                                       .swizzle = Swizzle::bytes_64,
                                       .l2_promotion_bytes = 256,
                                       .fill_with_nan = true});
  const stand_in::EncodedMap encoded = stand_in::record().tensor_maps.back();
  CHECK(encoded.data_type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16);
  CHECK(encoded.address == halves.native() + 16);
  CHECK(encoded.dims == std::vector<std::uint64_t>{60, 20, 3});
  CHECK(encoded.strides == std::vector<std::uint64_t>{128, 4096});
  CHECK(encoded.box == std::vector<std::uint32_t>{32, 10, 2});
  CHECK(encoded.element_strides == std::vector<std::uint32_t>{1, 2, 1});
  CHECK(encoded.swizzle == CU_TENSOR_MAP_SWIZZLE_64B);
  CHECK(encoded.l2_promotion == CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  CHECK(encoded.fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA);
}

TEST_CASE("a map passes by value, also from a list that outlives it and its buffer") {
  const Device gpu;
  const Source source =
      Source::text("k.cu", "#include <cuda.h>\n__global__ void k(int, const __grid_constant__ CUtensorMap map) {}");
  const Kernel kernel = gpu.load(source).kernel("k");
  const auto check_passed = [] {
    const stand_in::Record record = stand_in::record();
    CHECK(record.launches.back().params.at(1) == record.tensor_maps.back().bytes);
  };
  const std::size_t bytes_before = stand_in::live().device_bytes;
  ArgumentList list;
  list.add(1).add(TensorMap(gpu.allocate<float>(64), {.box = {4}}));
  CHECK(stand_in::live().device_bytes > bytes_before);
  kernel.launch({.grid = 1, .block = 1}, list);
  check_passed();

  const TensorMap map(gpu.allocate<double>(64), {.shape = {8, 8}, .box = {2, 2}});
  kernel.launch({.grid = 1, .block = 1}, 1, map);
  check_passed();
  check_error(ErrorCode::bad_argument, {"argument 1"}, [&] { kernel.launch({.grid = 1, .block = 1}, map, map); });
}

}  // namespace
}  // namespace cukload::test
