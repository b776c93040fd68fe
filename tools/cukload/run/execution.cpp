#include "run/execution.hpp"

#include "run/loaded_job.hpp"
#include "run/printf_capture.hpp"
#include "support/costs.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace cukload::cli {
namespace {

using detail::PhaseTimer;

struct LaunchCosts {
  Cost launch;
  Cost wait;
};

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

class Execution : public std::enable_shared_from_this<Execution> {
public:
  Execution(const Device& device, const Job& job, const Options& options, Outcome& outcome)
      : device_(device), job_(job), options_(options), outcome_(outcome), loaded_(device, job) {
    outcome.kernel = loaded_.kernel().info();
    outcome.costs = loaded_.kernel().costs();
    outcome.shape = loaded_.plan_launch();
  }

  void run() {
    if (job_.warm_up) {
      outcome_.warm_up = loaded_.kernel().warm_up({.shared_bytes = loaded_.shape().shared_bytes});
      outcome_.costs = loaded_.kernel().costs();
    }
    timed(Phase::allocate, [&] { loaded_.allocate(options_.no_guards ? Guards::off : Guards::on); });
    timed(Phase::upload, [&] { loaded_.upload(); });
    if (options_.repeat > 0) loaded_.remember_globals();
    if (loaded_.shape().grid.x != 0) {
      const PrintfCapture capture(outcome_.output);
      outcome_.launched = true;
      const LaunchCosts first = launch_in_time();
      detail::add_cost(outcome_.costs, first.launch);
      detail::add_cost(outcome_.costs, first.wait);
    }
    timed(Phase::download, [&] { download(); });
    loaded_.check_guards();
    check_expectations();
    if (outcome_.launched && options_.repeat > 0) repeat();
  }

private:
  template <class Step>
  void timed(Phase phase, const Step& step) {
    const PhaseTimer timer(phase);
    step();
    detail::add_cost(outcome_.costs, timer.stop());
  }

  [[nodiscard]] LaunchCosts launch_and_wait() const {
    const PhaseTimer launch(Phase::first_launch);
    loaded_.launch();
    const Cost launched = launch.stop();
    const PhaseTimer wait(Phase::first_wait);
    device_.synchronize();
    return {.launch = launched, .wait = wait.stop()};
  }

  LaunchCosts launch_in_time() {
    if (!options_.timeout_seconds) return launch_and_wait();
    // Nothing cancels a kernel but the process's exit. Until then the thread keeps the module and the
    // buffers alive, since freeing them would wait for the kernel.
    std::packaged_task<LaunchCosts()> task([self = shared_from_this()] { return self->launch_and_wait(); });
    std::future<LaunchCosts> timing = task.get_future();
    std::thread(std::move(task)).detach();
    if (timing.wait_for(std::chrono::duration<double>(*options_.timeout_seconds)) == std::future_status::timeout) {
      detail::fail(ErrorCode::timed_out, "kernel {} timed out: it was still running after {} s", job_.kernel->name,
                   *options_.timeout_seconds);
    }
    return timing.get();
  }

  void download() {
    for (std::size_t i = 0; i < job_.plan.buffers.size(); ++i) {
      const PlannedBuffer& planned = job_.plan.buffers[i];
      Result result{.name = planned.name, .data = loaded_.download(i)};
      result.coverage = measure_coverage(planned, result.data, std::ranges::count(job_.marked, i) != 0);
      result.changed = result.coverage->marked ? clear_marks(result.data) : result.coverage->touched;
      const auto wanted = std::ranges::find(job_.wanted, std::optional(i), &Wanted::buffer);
      if (wanted != job_.wanted.end()) result.wanted = &*wanted;
      outcome_.results.push_back(std::move(result));
    }
    for (const Wanted& wanted : job_.wanted) {
      if (wanted.global == nullptr) continue;
      outcome_.results.push_back({.name = wanted.global->name,
                                  .data = loaded_.download(*wanted.global, wanted.global_type),
                                  .wanted = &wanted});
    }
  }

  void check_expectations() {
    for (const Result& result : outcome_.results) {
      if (result.wanted == nullptr) continue;
      for (const Expectation& expectation : result.wanted->expectations) {
        outcome_.checks.push_back(expectation.check(result.data, job_.plan, job_.tolerances));
      }
    }
  }

  void repeat() {
    std::vector<double> launch_ms;
    std::vector<double> wait_ms;
    for (std::uint64_t round = 0; round < options_.repeat; ++round) {
      loaded_.restore();
      std::string repeated_output;
      const PrintfCapture capture(repeated_output);
      const LaunchCosts timing = launch_in_time();
      launch_ms.push_back(timing.launch.ms);
      wait_ms.push_back(timing.wait.ms);
    }
    outcome_.later = {.count = options_.repeat, .launch_ms = median(launch_ms), .wait_ms = median(wait_ms)};
    loaded_.check_guards();
  }

  Device device_;
  const Job& job_;
  const Options& options_;
  Outcome& outcome_;
  LoadedJob loaded_;
};

}  // namespace

void execute(const Device& device, const Job& job, const Options& options, Outcome& outcome) {
  std::make_shared<Execution>(device, job, options, outcome)->run();
}

}  // namespace cukload::cli
