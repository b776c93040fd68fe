#pragma once

#include <cukload/costs.hpp>

#include <cstdint>
#include <optional>

namespace cukload::detail {

/// Milliseconds on the steady clock that every `Cost::start_ms` is read from.
[[nodiscard]] double now_ms() noexcept;

/// Times one phase, from construction to `stop`, and shows it to profilers as a range in NVTX's domain "cukload".
class PhaseTimer {
public:
  explicit PhaseTimer(Phase phase) noexcept;
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  PhaseTimer(PhaseTimer&& other) noexcept;
  PhaseTimer& operator=(PhaseTimer&& other) noexcept;
  ~PhaseTimer();

  [[nodiscard]] Cost stop(std::string_view note = {}) const noexcept;

private:
  void end_range() const noexcept;

  Phase phase_;
  mutable std::optional<std::uint64_t> range_;
  double start_ms_;
};

}  // namespace cukload::detail
