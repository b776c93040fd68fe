#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cukload::detail {

class Context;

/// Gathers what NVML says has slowed a GPU's clocks. Without NVML it gathers nothing.
class ThrottleWatch {
public:
  explicit ThrottleWatch(Context& context);

  /// Call it while the GPU is busy. It asks NVML only every so often.
  void poll() noexcept;
  [[nodiscard]] std::vector<std::string> reasons() const;

private:
  void* device_ = nullptr;
  std::uint64_t seen_ = 0;
  double next_poll_ms_ = 0;
};

/// The words for NVML's bits. Idling, and clocks that someone has set, aren't throttling.
[[nodiscard]] std::vector<std::string> throttle_reasons(std::uint64_t bits);

}  // namespace cukload::detail
