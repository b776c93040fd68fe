#pragma once

#include <cukload/costs.hpp>

namespace cukload::detail {

/// Milliseconds on the steady clock that every `Cost::start_ms` is read from.
[[nodiscard]] double now_ms() noexcept;

/// Times one phase, from construction to `stop`.
class PhaseTimer {
public:
  explicit PhaseTimer(Phase phase) noexcept : phase_(phase), start_ms_(now_ms()) {}

  [[nodiscard]] Cost stop(std::string_view note = {}) const noexcept {
    return {.phase = phase_, .start_ms = start_ms_, .ms = now_ms() - start_ms_, .note = note};
  }

private:
  Phase phase_;
  double start_ms_;
};

}  // namespace cukload::detail
