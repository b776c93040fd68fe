#include "runtime/launch/native_launch.hpp"

#include <cstring>

namespace cukload::detail {

CUDA_KERNEL_NODE_PARAMS_v2 native_node(CUfunction function, const LaunchConfig& shape) noexcept {
  const CUlaunchConfig config = native_config(shape);
  CUDA_KERNEL_NODE_PARAMS_v2 node{};
  node.func = function;
  node.gridDimX = config.gridDimX;
  node.gridDimY = config.gridDimY;
  node.gridDimZ = config.gridDimZ;
  node.blockDimX = config.blockDimX;
  node.blockDimY = config.blockDimY;
  node.blockDimZ = config.blockDimZ;
  node.sharedMemBytes = config.sharedMemBytes;
  return node;
}

NativeLaunch::NativeLaunch(const LaunchConfig& shape) noexcept : config_(native_config(shape)) {
  if (shape.cluster.given()) {
    add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {.x = static_cast<unsigned>(shape.cluster.x),
                                                             .y = static_cast<unsigned>(shape.cluster.y),
                                                             .z = static_cast<unsigned>(shape.cluster.z)};
  }
  if (shape.cooperative) add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
  if (shape.dependent)
    add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION).programmaticStreamSerializationAllowed = 1;
  if (shape.priority) add(CU_LAUNCH_ATTRIBUTE_PRIORITY).priority = *shape.priority;
  if (shape.carveout) {
    // CUDA 12.4's header has neither CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT nor its field.
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    constexpr auto carveout = static_cast<CUlaunchAttributeID>(14);
    const auto percent = static_cast<unsigned>(*shape.carveout);
    std::memcpy(&add(carveout), &percent, sizeof percent);
  }
}

CUlaunchAttributeValue& NativeLaunch::add(CUlaunchAttributeID id) noexcept {
  config_.attrs = attributes_.data();
  CUlaunchAttribute& attribute = attributes_[config_.numAttrs++];
  attribute.id = id;
  return attribute.value;
}

}  // namespace cukload::detail
