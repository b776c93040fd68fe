#include "attach/launch_words.hpp"

#include "attach/own_calls.hpp"

#include <algorithm>
#include <span>

namespace cukload::attach {
namespace {

void read_attribute(const CUlaunchAttribute& attribute, HeldLaunch& into) {
  // NOLINTBEGIN(cppcoreguidelines-pro-type-union-access)
  const CUlaunchAttributeValue& value = attribute.value;
  LaunchShape& shape = into.shape;
  switch (attribute.id) {
    case CU_LAUNCH_ATTRIBUTE_IGNORE: break;
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: shape.cooperative = value.cooperative != 0; break;
    case CU_LAUNCH_ATTRIBUTE_PRIORITY: shape.priority = value.priority; break;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
      shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
      break;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION:
      shape.dependent = value.programmaticStreamSerializationAllowed != 0;
      break;
    default: into.has_other_attributes = true;
  }
  // NOLINTEND(cppcoreguidelines-pro-type-union-access)
}

/// What `cuFuncSetAttribute` may have given the function.
void read_function_attributes(MachineWord function, LaunchShape& shape) {
  static const OwnCall<int*, CUfunction_attribute, MachineWord> get_attribute("cuFuncGetAttribute");
  const auto value_of = [&](CUfunction_attribute attribute, int otherwise) {
    int value = 0;
    return get_attribute(&value, attribute, function) == CUDA_SUCCESS ? value : otherwise;
  };
  shape.carveout = value_of(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1);
  shape.cluster = {static_cast<std::uint32_t>(value_of(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 0)),
                   static_cast<std::uint32_t>(value_of(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 0)),
                   static_cast<std::uint32_t>(value_of(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 0))};
}

}  // namespace

void read_shape(const HookedCall& call, LaunchCall kind, MachineWord function, HeldLaunch& into) {
  LaunchShape& shape = into.shape;
  read_function_attributes(function, shape);
  if (kind != LaunchCall::extended) {
    const auto number = [&](std::size_t index) { return call.as<std::uint32_t>(index); };
    shape.grid = {number(1), number(2), number(3)};
    shape.block = {number(4), number(5), number(6)};
    shape.shared_bytes = number(7);
    shape.cooperative = kind == LaunchCall::cooperative;
    return;
  }
  const CUlaunchConfig& config = *call.as<const CUlaunchConfig*>(0);
  shape.grid = {config.gridDimX, config.gridDimY, config.gridDimZ};
  shape.block = {config.blockDimX, config.blockDimY, config.blockDimZ};
  shape.shared_bytes = config.sharedMemBytes;
  for (const CUlaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) read_attribute(attribute, into);
}

std::string read_argument(const HookedCall& call, LaunchCall kind, const CaptureRequest& request) {
  const std::size_t place = kind == LaunchCall::extended ? 2 : 9;
  if (const auto* const pointers = call.as<const char* const*>(place)) return {pointers[request.index], request.size};
  if (kind == LaunchCall::cooperative) return {};
  const char* buffer = nullptr;
  std::size_t size = 0;
  for (const auto* extra = call.as<const MachineWord*>(place + 1);
       extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) buffer = std::bit_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) size = *std::bit_cast<const std::size_t*>(extra[1]);
  }
  if (buffer == nullptr) return {};
  // The buffer may leave out parameters at the end that the kernel doesn't read.
  std::string bytes(std::string_view(buffer, size).substr(std::min(request.address, size), request.size));
  bytes.resize(request.size);
  return bytes;
}

}  // namespace cukload::attach
