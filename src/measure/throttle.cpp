#include "measure/throttle.hpp"

#include <cukload/error.hpp>

#include "runtime/context.hpp"
#include "support/os/shared_library.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>

namespace cukload::detail {
namespace {

constexpr double poll_interval_ms = 20;

/// NVML comes with the driver, but its header doesn't. Each function gives 0 for success.
struct Nvml {
  int (*device_at_bus)(const char* bus_id, void** device) = nullptr;
  int (*clock_reasons)(void* device, unsigned long long* bits) = nullptr;
};

std::optional<Nvml> open_nvml() {
  try {
    const SharedLibrary library("libnvidia-ml.so.1");
    Nvml table;
    int (*initialise)() = nullptr;
    library.require(initialise, "nvmlInit_v2");
    library.require(table.device_at_bus, "nvmlDeviceGetHandleByPciBusId_v2");
    library.find(table.clock_reasons, "nvmlDeviceGetCurrentClocksEventReasons");
    if (table.clock_reasons == nullptr) {
      library.require(table.clock_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
    }
    return initialise() == 0 ? std::optional(table) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

const std::optional<Nvml>& nvml() {
  static const std::optional<Nvml> table = open_nvml();
  return table;
}

/// NVML numbers GPUs in its own order, and takes no notice of CUDA_VISIBLE_DEVICES.
std::string bus_id(Context& context) {
  const auto read = [&context](CUdevice_attribute attribute) {
    return static_cast<unsigned>(context.device_attribute(attribute, "read the GPU's PCI address"));
  };
  return fmt::format("{:08X}:{:02X}:{:02X}.0", read(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                     read(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID), read(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID));
}

}  // namespace

ThrottleWatch::ThrottleWatch(Context& context) {
  const std::optional<Nvml>& table = nvml();
  if (table && table->device_at_bus(bus_id(context).c_str(), &device_) != 0) device_ = nullptr;
}

void ThrottleWatch::poll() noexcept {
  if (device_ == nullptr || now_ms() < next_poll_ms_) return;
  const std::optional<Nvml>& table = nvml();
  unsigned long long bits = 0;
  if (table && table->clock_reasons(device_, &bits) == 0) seen_ |= bits;
  next_poll_ms_ = now_ms() + poll_interval_ms;
}

std::vector<std::string> ThrottleWatch::reasons() const { return throttle_reasons(seen_); }

std::vector<std::string> throttle_reasons(std::uint64_t bits) {
  constexpr std::array<std::pair<std::uint64_t, const char*>, 5> names{{{0x04, "power cap"},
                                                                        {0x08, "hardware slowdown"},
                                                                        {0x10, "sync boost"},
                                                                        {0x60, "temperature"},
                                                                        {0x80, "power brake"}}};
  std::vector<std::string> reasons;
  for (const auto& [mask, name] : names) {
    if ((bits & mask) != 0) reasons.emplace_back(name);
  }
  return reasons;
}

}  // namespace cukload::detail
