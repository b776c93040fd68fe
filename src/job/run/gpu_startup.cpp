#include "job/run/gpu_startup.hpp"

#include <cukload/error.hpp>

#include "runtime/device_query.hpp"

#include <thread>
#include <utility>

namespace cukload::job {

GpuStartup::GpuStartup(int ordinal, bool opens_context) : ordinal_(ordinal) {
  std::packaged_task<std::vector<DeviceInfo>()> query(devices);
  info_ = query.get_future();
  std::packaged_task<Device()> open([ordinal, info = info_] {
    info.get();
    return Device(ordinal);
  });
  if (opens_context) device_ = open.get_future();
  // Detached, so that a mistake in the job is reported without waiting for the GPU.
  std::thread([opens_context, query = std::move(query), open = std::move(open)]() mutable {
    query();
    if (opens_context) open();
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

Device GpuStartup::device() {
  if (!device_.valid()) device_ = std::async(std::launch::deferred, [ordinal = ordinal_] { return Device(ordinal); });
  return device_.get();
}

void GpuStartup::leak_device() noexcept {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): on purpose.
  static_cast<void>(new (std::nothrow) std::shared_future<Device>(device_));
}

}  // namespace cukload::job
