#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace cukload::cli {

enum class TimerChoice : std::uint8_t { automatic, cupti, events };

/// What only `bench` takes.
struct BenchOptions {
  TimerChoice timer = TimerChoice::automatic;
  bool warm_cache = false;
  double max_seconds = 1;
  std::optional<std::string> bytes{};  ///< An expression, as `flops` is.
  std::optional<std::string> flops{};
  std::optional<double> peak_flops{};
  bool transfers = false;
  std::optional<std::filesystem::path> save_result{};
  std::optional<std::filesystem::path> baseline{};
  std::optional<double> fail_if_slower{};  ///< In percent.
};

}  // namespace cukload::cli
