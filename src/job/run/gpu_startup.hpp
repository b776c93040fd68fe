#pragma once

#include <cukload/device.hpp>
#include <cukload/device_info.hpp>

#include <future>
#include <optional>
#include <vector>

namespace cukload::job {

/// Starts the driver, and then a context, on another thread, while the caller reads and compiles.
class GpuStartup {
public:
  GpuStartup(int ordinal, bool opens_context);

  /// Waits for the driver, but not for the context. Returns nothing if the machine has no GPU, and throws if it has
  /// GPUs but none with this ordinal.
  [[nodiscard]] std::optional<DeviceInfo> info() const;
  /// Waits for the context, or opens it now. Throws `unavailable`, saying what is missing, if there is no GPU.
  [[nodiscard]] Device device();
  /// Lets go of the context, until `device` is called again.
  void release_device() { device_ = {}; }
  /// Keeps the context until the process ends.
  void leak_device() noexcept;

private:
  int ordinal_;
  std::shared_future<std::vector<DeviceInfo>> info_;
  std::shared_future<Device> device_;
};

}  // namespace cukload::job
