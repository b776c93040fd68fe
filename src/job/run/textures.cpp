#include "job/run/textures.hpp"

#include "image/arguments/scalar.hpp"
#include "runtime/context.hpp"
#include "support/access.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

CUarray_format native_format(Scalar type) noexcept {
  switch (type) {
    case Scalar::i8: return CU_AD_FORMAT_SIGNED_INT8;
    case Scalar::i16: return CU_AD_FORMAT_SIGNED_INT16;
    case Scalar::u16: return CU_AD_FORMAT_UNSIGNED_INT16;
    case Scalar::i32: return CU_AD_FORMAT_SIGNED_INT32;
    case Scalar::u32: return CU_AD_FORMAT_UNSIGNED_INT32;
    case Scalar::f16: return CU_AD_FORMAT_HALF;
    case Scalar::f32: return CU_AD_FORMAT_FLOAT;
    default: return CU_AD_FORMAT_UNSIGNED_INT8;
  }
}

CUaddress_mode native_mode(Addressing addressing) noexcept {
  switch (addressing) {
    case Addressing::border: return CU_TR_ADDRESS_MODE_BORDER;
    case Addressing::wrap: return CU_TR_ADDRESS_MODE_WRAP;
    case Addressing::mirror: return CU_TR_ADDRESS_MODE_MIRROR;
    default: return CU_TR_ADDRESS_MODE_CLAMP;
  }
}

CUDA_TEXTURE_DESC native_sampling(const TextureSampling& sampling, Scalar type) {
  CUDA_TEXTURE_DESC native{};
  std::ranges::fill(native.addressMode, native_mode(sampling.addressing));
  native.filterMode = sampling.interpolates ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
  if (sampling.normalized) native.flags |= unsigned{CU_TRSF_NORMALIZED_COORDINATES};
  if (!detail::is_floating(type) && !sampling.unit_range) native.flags |= unsigned{CU_TRSF_READ_AS_INTEGER};
  return native;
}

}  // namespace

class Textures::Texture {
public:
  explicit Texture(Memory memory) : memory_(std::move(memory)), context_(*detail::Access::context(memory_)) {}
  Texture(const Texture&) = delete;
  Texture(Texture&&) = delete;
  Texture& operator=(const Texture&) = delete;
  Texture& operator=(Texture&&) = delete;

  ~Texture() {
    const detail::Driver& cuda = context_.cuda();
    CUcontext pushed = context_.handle();
    if (cuda.cuCtxPushCurrent_v2(pushed) != CUDA_SUCCESS) return;
    cuda.cuCtxSynchronize();  // A launch that reads it may still be queued.
    if (handle_ != 0) cuda.cuTexObjectDestroy(handle_);
    if (array_ != nullptr) cuda.cuArrayDestroy(array_);
    cuda.cuCtxPopCurrent_v2(&pushed);
  }

  /// Separate from the constructor, so that the destructor frees the array if the driver refuses the texture.
  CUtexObject create(const TextureSampling& sampling, const PlannedBuffer& buffer) {
    const Array& data = buffer.data;
    const std::string action =
        fmt::format("make a texture of {} ({} {})", buffer.name, shape_text(data.shape()), to_string(data.type()));
    const detail::Context::Scope scope(context_);
    CUDA_RESOURCE_DESC resource{};
    std::memset(&resource, 0, sizeof resource);  // Braces clear only the union's first member.
    // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)
    if (sampling.in_array) {
      fill_array(sampling, data, action);
      resource.resType = CU_RESOURCE_TYPE_ARRAY;
      resource.res.array.hArray = array_;
    } else {
      resource.resType = CU_RESOURCE_TYPE_LINEAR;
      resource.res.linear.devPtr = memory_.native();
      resource.res.linear.format = native_format(data.type());
      resource.res.linear.numChannels = static_cast<unsigned>(sampling.channels);
      resource.res.linear.sizeInBytes = memory_.size_bytes();
    }
    // NOLINTEND(cppcoreguidelines-pro-type-union-access)
    const CUDA_TEXTURE_DESC native = native_sampling(sampling, data.type());
    context_.check(context_.cuda().cuTexObjectCreate(&handle_, &resource, &native, nullptr), action);
    return handle_;
  }

private:
  /// An array takes any width, where a pitched texture over the buffer itself needs aligned rows.
  void fill_array(const TextureSampling& sampling, const Array& data, std::string_view action) {
    std::vector<std::size_t> extents = sampling.extents;
    extents.resize(3);                // The driver takes 0 for a dimension that isn't there.
    CUDA_ARRAY3D_DESCRIPTOR shape{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
    shape.Width = extents[0];
    shape.Height = extents[1];
    shape.Depth = extents[2];
    shape.Format = native_format(data.type());
    shape.NumChannels = static_cast<unsigned>(sampling.channels);
    context_.check(context_.cuda().cuArray3DCreate_v2(&array_, &shape), action);

    CUDA_MEMCPY3D copy{};  // NOLINT(bugprone-invalid-enum-default-initialization): set below.
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = data.bytes().data();
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array_;
    copy.WidthInBytes = copy.srcPitch = shape.Width * sampling.channels * detail::size_of(data.type());
    copy.Height = copy.srcHeight = std::max<std::size_t>(1, shape.Height);
    copy.Depth = std::max<std::size_t>(1, shape.Depth);
    context_.check(context_.cuda().cuMemcpy3D_v2(&copy), action);
    // The copy may return once it is staged, and a launch on another stream wouldn't wait for it.
    context_.check(context_.cuda().cuCtxSynchronize(), action);
  }

  Memory memory_;  ///< Keeps the context too.
  detail::Context& context_;
  CUarray array_ = nullptr;
  CUtexObject handle_ = 0;
};

std::vector<std::byte> Textures::bind(const Binding& value, const BufferSet& buffers,
                                      std::span<const Memory> memories) {
  std::vector<std::byte> bytes = value.on_device(memories);
  for (const AddressPlace& place : value.places) {
    if (!place.texture) continue;
    Texture& texture = *textures_.emplace_back(std::make_shared<Texture>(memories[place.buffer]));
    const CUtexObject handle = texture.create(*place.texture, buffers[place.buffer]);
    std::memcpy(&bytes[place.at], &handle, sizeof handle);
  }
  return bytes;
}

}  // namespace cukload::job
