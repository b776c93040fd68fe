#include "job/run/stepping.hpp"

#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"

#include <array>
#include <cmath>
#include <future>
#include <thread>

namespace cukload::job {
namespace {

using LaunchAndWait = std::array<Cost, 2>;

/// Returns nothing if the time runs out.
std::optional<LaunchAndWait> launch_and_wait(const Device& device, const std::shared_ptr<const LoadedJob>& loaded,
                                             std::size_t first, std::size_t end, std::optional<double> seconds) {
  // Nothing cancels a kernel but the process's exit. Until then the thread keeps the module and the buffers alive,
  // since freeing them would wait for the kernel.
  std::packaged_task<LaunchAndWait()> task([device, loaded, first, end] {
    const detail::PhaseTimer call(Phase::first_launch);
    loaded->launch(first, end);
    const Cost launched = call.stop();
    const detail::PhaseTimer wait(Phase::first_wait);
    device.synchronize();
    return LaunchAndWait{launched, wait.stop()};
  });
  std::future<LaunchAndWait> costs = task.get_future();
  if (!seconds || std::isinf(*seconds)) {
    task();
    return costs.get();
  }
  std::thread(std::move(task)).detach();
  if (costs.wait_for(std::chrono::duration<double>(*seconds)) == std::future_status::timeout) return std::nullopt;
  return costs.get();
}

}  // namespace

Costs launch_step_by_step(const Device& device, const Job& job, const std::shared_ptr<const LoadedJob>& loaded,
                          std::optional<double> timeout_seconds) {
  const std::size_t count = job.launches.size();
  Costs costs;
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    std::string name = count == 1 ? "kernel " + job.name() : job.step_name(first);
    for (end = first + 1; end < count && job.launches[end].plan.config.dependent; ++end)
      name += " or " + job.step_name(end);
    std::optional<LaunchAndWait> own;
    try {
      own = launch_and_wait(device, loaded, first, end, timeout_seconds);
    } catch (const Error& error) {
      if (count == 1) throw;
      detail::fail(error.code(), "in {}: {}", name, error.what());
    }
    if (!own) {
      detail::fail(ErrorCode::timed_out, "{} timed out: it was still running after {:g} s", name,
                   timeout_seconds.value_or(0));
    }
    for (const Cost& cost : *own) detail::add_cost(costs, cost);
    if (count > 1) loaded->check_guards(name);
  }
  return costs;
}

}  // namespace cukload::job
