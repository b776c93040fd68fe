#pragma once

#include <cukload/dim3.hpp>
#include <cukload/export.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace cukload {

/// A GPU and its limits. Fields are only ever appended.
struct DeviceInfo {
  int ordinal = 0;
  std::string name{};      ///< "NVIDIA H200".
  std::string arch{};      ///< "sm_90".
  int driver_version = 0;  ///< The newest CUDA that the driver runs: 13000 for 13.0.
  std::size_t memory_bytes = 0;
  int multiprocessors = 0;
  int max_threads_per_block = 0;
  int max_registers_per_block = 0;
  std::size_t max_shared_bytes_per_block = 0;  ///< Static and dynamic together, once opted into.
  Dim3 max_block{};
  Dim3 max_grid{};
  bool has_clusters = false;
  bool has_cooperative_launch = false;
};

/// Every GPU that the process can see. The call initialises the driver but creates no context. Throws `unavailable`,
/// saying what is missing, if there is no driver or no GPU.
[[nodiscard]] CUKLOAD_API std::vector<DeviceInfo> devices();

}  // namespace cukload
