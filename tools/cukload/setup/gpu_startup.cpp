#include "setup/gpu_startup.hpp"

#include "runtime/device_query.hpp"

#include <cstdlib>
#include <thread>

namespace cukload::cli {

GpuStartup::GpuStartup(int ordinal, Need need) : ordinal_(ordinal) {
  // The command uses one stream, and a context with one hardware queue takes half the time to create.
  ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", /*overwrite=*/0);  // NOLINT(concurrency-mt-unsafe): no thread yet.

  std::packaged_task<std::vector<DeviceInfo>()> query(devices);
  info_ = query.get_future();
  std::packaged_task<Device()> open([ordinal, info = info_] {
    info.get();
    // Never released: the process's exit frees a context faster than the driver does.
    static const Device* const device = new Device(ordinal);
    return *device;
  });
  device_ = open.get_future();

  // Detached, so that a mistake in the command line is reported without waiting for the GPU.
  std::thread([need, query = std::move(query), open = std::move(open)]() mutable {
    query();
    if (need == Need::context) open();
  }).detach();
}

std::optional<DeviceInfo> GpuStartup::info() const {
  try {
    info_.get();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unavailable) throw;
    return std::nullopt;
  }
  static_cast<void>(detail::device_at(ordinal_));
  return info_.get().at(static_cast<std::size_t>(ordinal_));
}

Device GpuStartup::device() const { return device_.get(); }

}  // namespace cukload::cli
