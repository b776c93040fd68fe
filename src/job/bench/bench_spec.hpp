#pragma once

#include "job/spec/formula.hpp"

#include <cstdint>
#include <optional>

namespace cukload::job {

enum class TimerChoice : std::uint8_t { automatic, cupti, events };

/// How a job is to be timed, and how much work it does.
struct BenchSpec {
  TimerChoice timer = TimerChoice::automatic;
  bool warm_cache = false;
  double max_seconds = 1;
  std::optional<double> timeout_seconds{};  ///< For each launch.
  std::optional<Formula> bytes{};           ///< By default the buffers' sizes.
  std::optional<Formula> flops{};
  std::optional<double> peak_flops{};
};

}  // namespace cukload::job
