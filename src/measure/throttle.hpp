#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cukload::detail {

class Context;

/// Collects the reasons that NVML gives for lowering a GPU's clocks. Without NVML, the list stays empty.
class ThrottleWatch {
public:
  explicit ThrottleWatch(Context& context);

  /// Call it while the GPU is busy. NVML is queried at most every 20 ms.
  void poll() noexcept;
  [[nodiscard]] std::vector<std::string> reasons() const;

private:
  void* device_ = nullptr;
  std::uint64_t seen_ = 0;
  double next_poll_ms_ = 0;
};

/// Names the reasons in NVML's bit mask. Idling, and clocks that someone has set, aren't throttling.
[[nodiscard]] std::vector<std::string> throttle_reasons(std::uint64_t bits);

}  // namespace cukload::detail
