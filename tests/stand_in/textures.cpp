// Texture objects and their arrays, whose descriptions are checked and then forgotten.

#include "stand_in/state.hpp"

using namespace cukload::stand_in;

CUresult cuArray3DCreate_v2(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape) {
  return call_in_context("cuArray3DCreate_v2", [&](State& driver, CUctx_st&) {
    if (shape->Width == 0 || shape->NumChannels == 3 || (shape->Height == 0 && shape->Depth != 0))
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "a bad array shape");
    *array = reinterpret_cast<CUarray>(++driver.handles_made);  // NOLINT(performance-no-int-to-ptr)
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* copy) {
  return call_in_context("cuMemcpy3D_v2", [&](State& driver, CUctx_st&) {
    const bool is_valid = copy->dstArray != nullptr && copy->Height != 0 && copy->Depth != 0 &&
                          copy->srcPitch >= copy->WidthInBytes && copy->srcHeight >= copy->Height;
    return is_valid ? CUDA_SUCCESS : driver.misuse(CUDA_ERROR_INVALID_VALUE, "a bad copy to an array");
  });
}

CUresult cuArrayDestroy(CUarray array) {
  return call_in_context("cuArrayDestroy", [&](State& driver, CUctx_st&) {
    return array != nullptr ? CUDA_SUCCESS : driver.misuse(CUDA_ERROR_INVALID_HANDLE, "no array");
  });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* /*sampling*/, const CUDA_RESOURCE_VIEW_DESC* /*view*/) {
  return call_in_context("cuTexObjectCreate", [&](State& driver, CUctx_st&) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access)
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR && resource->res.linear.sizeInBytes == 0)
      return driver.misuse(CUDA_ERROR_INVALID_VALUE, "an empty texture");
    *texture = ++driver.handles_made;
    return CUDA_SUCCESS;
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return call_in_context("cuTexObjectDestroy", [&](State& driver, CUctx_st&) {
    return texture != 0 ? CUDA_SUCCESS : driver.misuse(CUDA_ERROR_INVALID_VALUE, "no texture");
  });
}
