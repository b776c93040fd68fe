#pragma once

// How much a launch does, what the GPU can do, and which limit is the nearer.

#include <cukload/device.hpp>

#include "options/bench_options.hpp"
#include "plan/plan.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace cukload::cli {

struct Workload {
  double bytes = 0;
  bool bytes_assumed = false;
  std::optional<double> flops{};
  bool is_double = false;  ///< A buffer holds f64, so that is the arithmetic to compare with.

  /// FLOP a byte.
  [[nodiscard]] std::optional<double> intensity() const;
};

/// Evaluates `--bytes` and `--flops`. Throws `bad_argument` for one that is wrong or not positive.
[[nodiscard]] Workload workload_of(const Plan& plan, const BenchOptions& options);

/// Each is a second's worth, and absent if it can't be known.
struct Roofs {
  std::optional<double> copy_bytes{};  ///< Measured: read and written by a copy on the device.
  std::optional<double> peak_bytes{};
  std::optional<double> peak_flops{};
  std::string precision{};  ///< Of `peak_flops`: "FP32", "FP64" or "given".

  /// The intensity at which the two limits meet.
  [[nodiscard]] std::optional<double> ridge() const;
};

/// Asks the driver for the clocks, and times a copy. It waits.
[[nodiscard]] Roofs find_roofs(const Device& device, const Workload& workload, const BenchOptions& options);

enum class Bound : std::uint8_t { memory, compute };

struct Throughput {
  Roofs roofs{};
  double bytes_per_second = 0;
  std::optional<double> flops_per_second{};
  std::optional<Bound> bound{};
  double share_of_bound = 0;  ///< How much of that limit is reached.

  [[nodiscard]] bool passes_memory_peak() const { return roofs.peak_bytes && bytes_per_second > *roofs.peak_bytes; }
  [[nodiscard]] bool passes_arithmetic_peak() const {
    return roofs.peak_flops && flops_per_second.value_or(0) > *roofs.peak_flops;
  }
};

/// `kernel_us` must be positive.
[[nodiscard]] Throughput throughput_of(const Workload& workload, const Roofs& roofs, double kernel_us);

}  // namespace cukload::cli
