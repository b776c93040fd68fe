#pragma once

// A launch's shape as the driver takes it. The shape must have been checked, so that each number fits.

#include <cukload/launch.hpp>

#include <cuda.h>

#include <array>

namespace cukload::detail {

/// The launch's configuration, without its attributes.
[[nodiscard]] inline CUlaunchConfig native_config(const LaunchConfig& shape) noexcept {
  const auto narrow = [](auto checked) { return static_cast<unsigned>(checked); };
  return {.gridDimX = narrow(shape.grid.x),
          .gridDimY = narrow(shape.grid.y),
          .gridDimZ = narrow(shape.grid.z),
          .blockDimX = narrow(shape.block.x),
          .blockDimY = narrow(shape.block.y),
          .blockDimZ = narrow(shape.block.z),
          .sharedMemBytes = narrow(shape.shared_bytes),
          .hStream = shape.stream.native(),
          .attrs = nullptr,
          .numAttrs = 0};
}

/// The launch as a graph's kernel node, without its arguments.
[[nodiscard]] CUDA_KERNEL_NODE_PARAMS_v2 native_node(CUfunction function, const LaunchConfig& shape) noexcept;

/// A launch's configuration, together with the attributes that it points to.
class NativeLaunch {
public:
  explicit NativeLaunch(const LaunchConfig& shape) noexcept;
  NativeLaunch(const NativeLaunch&) = delete;
  NativeLaunch(NativeLaunch&&) = delete;
  NativeLaunch& operator=(const NativeLaunch&) = delete;
  NativeLaunch& operator=(NativeLaunch&&) = delete;
  ~NativeLaunch() = default;

  [[nodiscard]] const CUlaunchConfig* config() const noexcept { return &config_; }

private:
  CUlaunchAttributeValue& add(CUlaunchAttributeID id) noexcept;

  CUlaunchConfig config_;
  std::array<CUlaunchAttribute, 5> attributes_{};
};

}  // namespace cukload::detail
