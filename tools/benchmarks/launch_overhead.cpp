#include "benchmarks/benchmarks.hpp"
#include "benchmarks/harness/launch_rig.hpp"
#include "benchmarks/harness/report.hpp"

#include <fmt/core.h>

namespace cukload::benchmarks {

void launch_overhead() {
  constexpr int launches_in_a_batch = 10'000;
  constexpr int rounds = 201;

  LaunchRig rig(launches_in_a_batch);
  const std::vector contenders{rig.bare(), rig.checked(), rig.checked_without_context(), rig.checked_cover()};
  const std::vector<Result> results = interleave(contenders, rounds);

  // A ratio to a call that does nothing would say nothing.
  const Result& bare = results.front();
  print_time(bare.label, bare.seconds, nanoseconds, "baseline");
  for (const Result& result : std::span(results).subspan(1)) {
    const double own = (result.seconds - bare.seconds) * nanoseconds.in_a_second;
    print_time(result.label, result.seconds, nanoseconds, fmt::format("{:+.1f} ns", own));
  }
  print_must_be_zero("heap allocations in cukload's launches", rig.checked_allocations());
}

}  // namespace cukload::benchmarks
