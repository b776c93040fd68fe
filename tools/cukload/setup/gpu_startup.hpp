#pragma once

#include <cukload/device.hpp>
#include <cukload/device_info.hpp>
#include <cukload/error.hpp>

#include <future>
#include <optional>

namespace cukload::cli {

/// Starts the driver, and then a context, on another thread, while the caller reads and compiles.
class GpuStartup {
public:
  enum class Need { info, context };

  GpuStartup(int ordinal, Need need);

  /// Waits for the driver alone. Nothing if the machine has no GPU; throws if it has only others.
  [[nodiscard]] std::optional<DeviceInfo> info() const;

  /// Waits for the context. Throws `unavailable`, saying what is missing, if there is no GPU.
  [[nodiscard]] Device device() const;

private:
  int ordinal_;
  std::shared_future<std::vector<DeviceInfo>> info_;
  std::shared_future<Device> device_;
};

}  // namespace cukload::cli
