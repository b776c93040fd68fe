// Tensor maps, which are recorded and given distinct bytes.

#include "stand_in/state.hpp"

#include <algorithm>

using namespace cukload::stand_in;

CUresult cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* dims, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* element_strides, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
  return call_in_context("cuTensorMapEncodeTiled", [&](State& driver, CUctx_st&) {
    if (reinterpret_cast<std::uintptr_t>(map) % 64 != 0)
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a misaligned map");
    if (rank < 1 || rank > 5 || strides == nullptr)
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a bad rank, or no strides");
    EncodedMap encoded{.data_type = type,
                       .address = reinterpret_cast<std::uintptr_t>(address),
                       .dims = {dims, dims + rank},
                       .strides = {strides, strides + rank - 1},
                       .box = {box, box + rank},
                       .element_strides = {element_strides, element_strides + rank},
                       .interleave = interleave,
                       .swizzle = swizzle,
                       .l2_promotion = promotion,
                       .fill = fill};
    const bool is_valid = encoded.address % 16 == 0 &&
                          std::ranges::all_of(encoded.strides, [](std::uint64_t bytes) { return bytes % 16 == 0; }) &&
                          std::ranges::all_of(encoded.box, [](std::uint32_t size) { return size >= 1 && size <= 256; });
    if (!is_valid) return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a bad address, stride or box");
    // A real map also begins with its address.
    *map = {};
    map->opaque[0] = encoded.address;
    map->opaque[1] = ++driver.handles_made;
    encoded.bytes.assign(reinterpret_cast<const char*>(map), sizeof(*map));
    driver.record.tensor_maps.push_back(std::move(encoded));
    return CUDA_SUCCESS;
  });
}
