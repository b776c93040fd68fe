#pragma once

#include <cukload/device_info.hpp>

#include "runtime/driver.hpp"

namespace cukload::detail {

/// Throws `unavailable`, with the number of GPUs, if there is no such device.
[[nodiscard]] CUdevice device_at(int ordinal);

/// Needs no context.
[[nodiscard]] DeviceInfo query_device(CUdevice device);

}  // namespace cukload::detail
