#include "support/text.hpp"
#include "verbs/bench/report.hpp"
#include "verbs/bench/units.hpp"

#include <fmt/core.h>

namespace cukload::cli {

std::vector<std::string> timing_warnings(const BenchReport& report) {
  if (!report.measurement) return {};
  const Timing& timing = report.measurement->timing;
  std::vector<std::string> sentences;
  if (!timing.throttling.empty()) {
    sentences.push_back("the GPU was throttled while it was timed: " + detail::join(timing.throttling, ", "));
  }
  if (!timing.stable) {
    sentences.push_back(fmt::format("the median is not stable: it lies between {} and {}; --max-seconds allows longer",
                                    duration_text(timing.us.p50_low), duration_text(timing.us.p50_high)));
  }
  const std::optional<job::Throughput>& throughput = report.measurement->throughput;
  if (!throughput) return sentences;
  if (throughput->passes_memory_peak()) {
    sentences.emplace_back(
        "the rate is above the memory's peak: L2 served some of the bytes, or the kernel moves "
        "fewer; --bytes says how many");
  }
  if (throughput->passes_arithmetic_peak()) {
    sentences.emplace_back("the FLOP/s are above the peak: check --flops, or give the peak as --peak-flops");
  }
  return sentences;
}

std::optional<std::string> launch_advice(const job::Measurement& measurement) {
  const job::Replay& replay = measurement.replay;
  if (!replay.overhead_dominates(measurement.timing.us.p50)) return std::nullopt;
  const std::string remedy = replay.graph_pays() && replay.graph.done_us > 0
                                 ? fmt::format("A graph runs these {:.1f}x as fast; fusing kernels would pay too.",
                                               replay.plain.done_us / replay.graph.done_us)
                                 : "Fuse it with its neighbours, or give each launch more work.";
  return "Launch overhead dominates: the call takes longer than the kernel. " + remedy;
}

}  // namespace cukload::cli
