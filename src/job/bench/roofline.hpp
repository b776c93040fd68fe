#pragma once

// How much a launch does, what the GPU can do, and which limit is the nearer.

#include <cukload/device.hpp>

#include "job/bench/bench_spec.hpp"
#include "job/job.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace cukload::job {

struct Workload {
  double bytes = 0;
  bool bytes_assumed = false;
  std::optional<double> flops{};

  /// FLOP a byte.
  [[nodiscard]] std::optional<double> intensity() const;
};

/// Evaluates `--bytes` and `--flops`. Throws `bad_argument` for one that is wrong or not positive.
[[nodiscard]] Workload workload_of(const Job& job, const BenchSpec& spec);

/// Rates per second. Each is empty if it can't be known.
struct PeakRates {
  std::optional<double> copy_bytes{};  ///< Measured: read and written by a copy on the device.
  std::optional<double> peak_bytes{};
  std::optional<double> peak_flops{};
  std::string precision{};  ///< Of `peak_flops`: "given", or as `ArithmeticUnit` names it.

  /// The intensity at which the two limits meet.
  [[nodiscard]] std::optional<double> ridge() const;
  /// The least time in which the GPU could do the work, in microseconds.
  [[nodiscard]] std::optional<double> least_us(const Workload& workload) const;
};

/// Asks the driver for the clocks, and times a copy. It waits.
[[nodiscard]] PeakRates find_peak_rates(const Device& device, const Job& job, const Workload& workload,
                                        const BenchSpec& spec);

[[nodiscard]] std::size_t l2_bytes(const Device& device);

enum class Bound : std::uint8_t { memory, compute };

struct Throughput {
  PeakRates peaks{};
  double bytes_per_second = 0;
  std::optional<double> flops_per_second{};
  std::optional<Bound> bound{};
  double share_of_bound = 0;  ///< How much of that unit's peak is reached.

  [[nodiscard]] bool passes_memory_peak() const { return peaks.peak_bytes && bytes_per_second > *peaks.peak_bytes; }
  [[nodiscard]] bool passes_arithmetic_peak() const {
    return peaks.peak_flops && flops_per_second.value_or(0) > *peaks.peak_flops;
  }
};

/// `kernel_us` must be positive.
[[nodiscard]] Throughput throughput_of(const Workload& workload, const PeakRates& peaks, double kernel_us);

}  // namespace cukload::job
