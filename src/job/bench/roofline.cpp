#include "job/bench/roofline.hpp"

#include <cukload/stream.hpp>
#include <cukload/timing.hpp>

#include "image/target.hpp"
#include "job/bench/arithmetic_unit.hpp"
#include "job/bench/busy_share.hpp"
#include "runtime/device_query.hpp"
#include "support/fail.hpp"

#include <algorithm>
#include <cmath>

namespace cukload::job {
namespace {

double evaluate_amount(std::string_view option, const std::string& text, const NameTable& names) {
  std::optional<detail::Number> number;
  try {
    number = Evaluator(names).evaluate(text, text, Division::exact);
  } catch (const Error& error) {
    detail::fail(error.code(), "{}: {}", option, error.what());
  }
  if (!number) detail::fail(ErrorCode::bad_argument, "{} {} needs a value that is left to the GPU", option, text);
  const double amount = to_double(*number);
  if (!std::isfinite(amount) || amount <= 0) {
    detail::fail(ErrorCode::bad_argument, "{} {} comes to {}, and must be positive", option, text, amount);
  }
  return amount;
}

/// 0 if the driver doesn't tell.
double attribute(const Device& device, CUdevice_attribute which) {
  int value = 0;
  const CUresult result =
      detail::driver().cuDeviceGetAttribute(&value, which, detail::device_at(device.info().ordinal));
  return result == CUDA_SUCCESS ? value : 0;
}

std::optional<double> if_positive(double value) { return value > 0 ? std::optional(value) : std::nullopt; }

void find_peak_flops(const Device& device, const Job& job, PeakRates& peaks) {
  const detail::Architecture* const known = detail::find_architecture(detail::parse_target(device.info().arch).number);
  const ArithmeticUnit unit = known != nullptr ? arithmetic_unit(job, *known) : ArithmeticUnit{};
  const double hertz = attribute(device, CU_DEVICE_ATTRIBUTE_CLOCK_RATE) * 1e3;
  peaks.peak_flops = if_positive(2 * hertz * device.info().multiprocessors * unit.lanes);
  peaks.precision = unit.name;
}

std::optional<double> peak_bytes(const Device& device) {
  // Memory moves a word on both edges of its clock.
  const double words = 2 * attribute(device, CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) * 1e3;
  return if_positive(words * attribute(device, CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8);
}

std::optional<double> copy_rate(const Device& device) {
  // Large enough that what stays in L2 hardly counts.
  const std::size_t bytes =
      std::min(std::max(8 * l2_bytes(device), std::size_t{64} << 20U), device.info().memory_bytes / 16);
  try {
    const auto from = device.allocate<std::byte>(bytes);
    const auto to = device.allocate<std::byte>(bytes);
    const TimedWork copy{.launch = [&](StreamView stream) { Stream::borrow(device, stream).copy(to, from); }};
    const double us = measure(device, copy, {.max_seconds = 0.05, .min_samples = 20, .cold_cache = false}).us.p50;
    return us > 0 ? std::optional(2e6 * static_cast<double>(bytes) / us) : std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) throw;
    return std::nullopt;
  }
}

std::optional<double> memory_limit(const PeakRates& peaks) {
  return peaks.copy_bytes ? peaks.copy_bytes : peaks.peak_bytes;
}

}  // namespace

std::optional<double> Workload::intensity() const {
  return flops && bytes > 0 ? std::optional(*flops / bytes) : std::nullopt;
}

Workload workload_of(const Job& job, const BenchSpec& spec) {
  Workload workload{.bytes = static_cast<double>(job.buffers.total_bytes()), .bytes_assumed = !spec.bytes};
  // A capture's allocations hold much that the kernel never reads.
  if (job.capture) workload.bytes = 0;
  if (spec.bytes) workload.bytes = evaluate_amount("--bytes", spec.bytes->text, job.names());
  if (spec.flops) workload.flops = evaluate_amount("--flops", spec.flops->text, job.names());
  return workload;
}

std::optional<double> PeakRates::ridge() const {
  const std::optional<double> bytes = memory_limit(*this);
  return bytes && peak_flops ? std::optional(*peak_flops / *bytes) : std::nullopt;
}

std::optional<double> PeakRates::least_us(const Workload& workload) const {
  const std::optional<double> bytes = peak_bytes ? peak_bytes : copy_bytes;
  const double for_arithmetic = workload.flops && peak_flops ? *workload.flops / *peak_flops : 0;
  return if_positive(1e6 * std::max(bytes ? workload.bytes / *bytes : 0, for_arithmetic));
}

std::size_t l2_bytes(const Device& device) {
  return static_cast<std::size_t>(attribute(device, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
}

PeakRates find_peak_rates(const Device& device, const Job& job, const Workload& workload, const BenchSpec& spec) {
  PeakRates peaks{.peak_bytes = peak_bytes(device), .peak_flops = spec.peak_flops, .precision = "given"};
  if (workload.bytes > 0) peaks.copy_bytes = copy_rate(device);
  if (!spec.peak_flops) find_peak_flops(device, job, peaks);
  return peaks;
}

Throughput throughput_of(const Workload& workload, const PeakRates& peaks, double kernel_us) {
  Throughput throughput{.peaks = peaks, .bytes_per_second = workload.bytes * 1e6 / kernel_us};
  if (workload.flops) throughput.flops_per_second = *workload.flops * 1e6 / kernel_us;
  const std::optional<double> bytes_peak = peaks.peak_bytes ? peaks.peak_bytes : peaks.copy_bytes;
  if (!bytes_peak) return throughput;
  throughput.share_of_bound = throughput.bytes_per_second / *bytes_peak;
  if (throughput.flops_per_second && peaks.peak_flops) {
    const double compute_share = *throughput.flops_per_second / *peaks.peak_flops;
    const bool is_memory = throughput.bytes_per_second / memory_limit(peaks).value_or(1) >= compute_share;
    throughput.bound = is_memory ? Bound::memory : Bound::compute;
    if (!is_memory) throughput.share_of_bound = compute_share;
  } else if (throughput.share_of_bound >= busy_share) {
    throughput.bound = Bound::memory;
  }
  return throughput;
}

}  // namespace cukload::job
