#include "runtime/device_query.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <array>

namespace cukload {
namespace detail {
namespace {

int device_count() {
  const Driver& cuda = driver();
  int count = 0;
  cuda.check(cuda.cuDeviceGetCount(&count), "count the GPUs");
  if (count == 0) fail(ErrorCode::unavailable, "the NVIDIA driver sees no GPU");
  return count;
}

}  // namespace

CUdevice device_at(int ordinal) {
  if (const int count = device_count(); ordinal < 0 || ordinal >= count) {
    fail(ErrorCode::unavailable, "there is no device {}: the driver sees {}, numbered from 0", ordinal,
         counted(static_cast<unsigned>(count), "GPU"));
  }
  CUdevice device = 0;
  driver().check(driver().cuDeviceGet(&device, ordinal), "open the GPU");
  return device;
}

DeviceInfo query_device(CUdevice device) {
  const Driver& cuda = driver();
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    cuda.check(cuda.cuDeviceGetAttribute(&value, which, device), "read the GPU's limits");
    return value;
  };
  std::array<char, 256> name{};
  cuda.check(cuda.cuDeviceGetName(name.data(), name.size() - 1, device), "read the GPU's name");
  std::size_t memory_bytes = 0;
  cuda.check(cuda.cuDeviceTotalMem_v2(&memory_bytes, device), "read the GPU's memory size");
  int ordinal = 0;
  while (device_at(ordinal) != device) ++ordinal;

  return {
      .ordinal = ordinal,
      .name = name.data(),
      .arch = fmt::format("sm_{}{}", attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
      .driver_version = cuda.version,
      .memory_bytes = memory_bytes,
      .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .max_threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .max_registers_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      .max_shared_bytes_per_block =
          static_cast<std::size_t>(attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)),
      .max_block = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                    attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .max_grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                   attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .has_clusters = attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0,
      .has_cooperative_launch = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
  };
}

}  // namespace detail

std::vector<DeviceInfo> devices() {
  std::vector<DeviceInfo> infos;
  for (int ordinal = 0, count = detail::device_count(); ordinal < count; ++ordinal) {
    infos.push_back(detail::query_device(detail::device_at(ordinal)));
  }
  return infos;
}

}  // namespace cukload
