#pragma once

#include <cukload/export.hpp>
#include <cukload/native.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload {

class Device;

/// Statistics of a set of samples, in the samples' unit. Fields are only ever appended.
struct Distribution {
  std::size_t count = 0;
  double min = 0;
  double max = 0;
  double p50 = 0;
  std::optional<double> p95{};  ///< Given if there are at least 20 samples.
  std::optional<double> p99{};  ///< Given if there are at least 100 samples.
  /// The true median lies between these with 95% confidence. With fewer than 6 samples, the bounds are `min` and `max`.
  double p50_low = 0;
  double p50_high = 0;
};

/// Throws `bad_argument` if there are no samples, or if a sample isn't finite.
[[nodiscard]] CUKLOAD_API Distribution distribution(std::span<const double> samples);

/// Fields are only ever appended.
struct TimingOptions {
  /// Sampling ends after this long even if the result isn't stable, provided that there are three samples.
  double max_seconds = 1;
  /// Sampling ends sooner once there are `min_samples`, and the median is known to within this fraction of its value.
  double precision = 0.005;
  std::size_t min_samples = 100;
  std::size_t max_samples = 10'000;
  /// Evict L2 before each sample.
  bool cold_cache = true;
};

/// Both functions only queue work on the stream that they are given, and must not wait for it.
struct TimedWork {
  std::function<void(StreamView)> launch{};
  /// Restores what `launch` changes. This work is queued before each sample, and isn't timed.
  std::function<void(StreamView)> restore{};
};

/// Fields are only ever appended.
struct Timing {
  std::vector<double> samples_us{};  ///< In the order taken.
  Distribution us{};
  bool stable = false;  ///< Whether `precision` was reached.
  /// What slowed the GPU's clocks meanwhile, such as "power cap". Empty if nothing did, or NVML can't tell.
  std::vector<std::string> throttling{};
};

/// Times the work on the GPU, with events that are queued behind a blocking kernel so that the host's time isn't
/// counted. Waits for the result. Throws what the work throws, and `kernel_fault`.
[[nodiscard]] CUKLOAD_API Timing measure(const Device& device, const TimedWork& work,
                                         const TimingOptions& options = {});

/// Times several works in turn, sample by sample, so that drift affects them all alike. Each work gets the same number
/// of samples.
[[nodiscard]] CUKLOAD_API std::vector<Timing> measure(const Device& device, std::span<const TimedWork> works,
                                                      const TimingOptions& options = {});

}  // namespace cukload
