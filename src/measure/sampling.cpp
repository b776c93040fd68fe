#include "measure/sampling.hpp"

#include "measure/statistics.hpp"
#include "measure/throttle.hpp"
#include "measure/timing_rig.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"

#include <algorithm>

namespace cukload {
namespace detail {
namespace {

constexpr std::size_t least_samples = 3;
/// Few enough for the driver's queue, so that queuing them never waits for a kernel that hangs.
constexpr std::size_t batch_samples = 48;
constexpr double batch_ms = 20;
/// The GPU's timestamps advance in steps of 32 ns, so no median is known more closely than this.
constexpr double resolution_us = 0.02;

/// A round is one sample of each work.
class SamplingRounds {
public:
  SamplingRounds(std::span<const TimedWork> works, const TimingOptions& options)
      : works_(works), options_(options), timings_(works.size()) {}

  [[nodiscard]] bool are_enough() const {
    if (done_ >= options_.max_samples) return true;
    if (done_ >= least_samples && left_ms() <= 0) return true;
    return done_ >= options_.min_samples && std::ranges::all_of(timings_, &Timing::stable);
  }

  void take_batch(TimingRig& rig, ThrottleWatch& watch) {
    const std::size_t rounds = next_rounds();
    std::vector<const TimedWork*> order;
    for (std::size_t round = done_; round < done_ + rounds; ++round) {
      // Rotate the order, so that no work always runs first.
      for (std::size_t i = 0; i < works_.size(); ++i) order.push_back(&works_[(round + i) % works_.size()]);
    }
    const std::vector<double> samples = rig.take(order, [&watch] { watch.poll(); });
    for (std::size_t i = 0; i < order.size(); ++i) {
      timings_[static_cast<std::size_t>(order[i] - works_.data())].samples_us.push_back(samples[i]);
    }
    done_ += rounds;
    for (Timing& timing : timings_) {
      timing.us = distribution(timing.samples_us);
      timing.stable = is_precise(timing.us, options_.precision);
    }
  }

  [[nodiscard]] std::vector<Timing> finish(const std::vector<std::string>& throttling) && {
    for (Timing& timing : timings_) timing.throttling = throttling;
    return std::move(timings_);
  }

private:
  [[nodiscard]] double left_ms() const { return (options_.max_seconds * 1e3) - (now_ms() - start_ms_); }

  [[nodiscard]] std::size_t next_rounds() const {
    if (done_ == 0) return 1;
    const double round_ms = std::max((now_ms() - start_ms_) / static_cast<double>(done_), 1e-3);
    const auto in_time = static_cast<std::size_t>(std::clamp(left_ms(), 0.0, batch_ms) / round_ms);
    const std::size_t goal =
        done_ < options_.min_samples ? std::min(options_.min_samples, options_.max_samples) : options_.max_samples;
    return std::max<std::size_t>(std::min({in_time, batch_samples / works_.size(), goal - done_}), 1);
  }

  std::span<const TimedWork> works_;
  TimingOptions options_;
  std::vector<Timing> timings_;
  std::size_t done_ = 0;
  double start_ms_ = now_ms();
};

}  // namespace

bool is_precise(const Distribution& us, double precision) {
  if (precision == 0 || us.count < min_samples_for_interval) return false;
  return (us.p50_high - us.p50_low) / 2 <= std::max(precision * us.p50, resolution_us);
}

std::vector<Timing> sample(const Device& device, std::span<const TimedWork> works, const SamplingOptions& options) {
  check_options(options);
  for (const TimedWork& work : works) {
    if (!work.launch) fail(ErrorCode::bad_argument, "can't time work {}: its launch is empty", &work - works.data());
  }
  if (works.empty()) return {};

  Context& context = *Access::context(device);
  context.synchronize("time the work");
  const Context::Scope scope(context);
  ThrottleWatch watch(context);
  TimingRig rig(device, options);
  rig.prepare(works);
  SamplingRounds rounds(works, options.timing);
  while (!rounds.are_enough()) rounds.take_batch(rig, watch);
  return std::move(rounds).finish(watch.reasons());
}

}  // namespace detail

Timing measure(const Device& device, const TimedWork& work, const TimingOptions& options) {
  return std::move(measure(device, std::span(&work, 1), options).front());
}

std::vector<Timing> measure(const Device& device, std::span<const TimedWork> works, const TimingOptions& options) {
  return detail::sample(device, works, {.timing = options});
}

}  // namespace cukload
