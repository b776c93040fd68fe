#include "run/execution.hpp"

#include "run/guarded_buffer.hpp"
#include "run/printf_capture.hpp"
#include "support/fail.hpp"
#include "support/phase_timer.hpp"
#include "support/text.hpp"
#include "values/summary.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace cukload::cli {
namespace {

using detail::PhaseTimer;

struct Timing {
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
      : device_(device),
        job_(job),
        options_(options),
        outcome_(outcome),
        module_(device.load(job.image)),
        kernel_(module_.kernel(job.kernel->symbol)) {
    outcome.kernel = kernel_.info();
    outcome.costs = kernel_.costs();
    shape_ = kernel_.plan(job.plan.config);
    outcome.shape = shape_;
  }

  void run() {
    if (job_.warm_up) {
      outcome_.warm_up = kernel_.warm_up({.shared_bytes = shape_.shared_bytes});
      outcome_.costs = kernel_.costs();
    }
    timed(Phase::allocate, [&] { allocate(); });
    timed(Phase::upload, [&] { upload(); });
    if (shape_.grid.x != 0) {
      const PrintfCapture capture(outcome_.output);
      outcome_.launched = true;
      const Timing first = launch_in_time();
      outcome_.costs.add(first.launch);
      outcome_.costs.add(first.wait);
    }
    timed(Phase::download, [&] { download(); });
    check_guards();
    if (outcome_.launched && options_.repeat > 0) repeat();
  }

private:
  template <class Step>
  void timed(Phase phase, const Step& step) {
    const PhaseTimer timer(phase);
    step();
    outcome_.costs.add(timer.stop());
  }

  void allocate() {
    for (const PlannedBuffer& planned : job_.plan.buffers) {
      memories_.push_back(buffers_.emplace_back(device_, planned, memories_.size()).inside());
    }
    arguments_ = job_.plan.arguments(memories_);
  }

  void upload() {
    for (const GuardedBuffer& buffer : buffers_) {
      buffer.upload_guards();
      buffer.upload();
    }
    for (const GlobalSetting& setting : job_.settings) {
      module_.global(setting.global->symbol).write(setting.value.on_device(memories_));
    }
    if (options_.repeat == 0) return;
    for (const GlobalInfo& global : job_.image.globals()) {
      const auto memory = module_.global(global.symbol).as<std::byte>();
      initial_globals_.emplace_back(memory, memory.download());
    }
  }

  [[nodiscard]] Timing launch_and_wait() const {
    const PhaseTimer launch(Phase::first_launch);
    kernel_.launch(shape_, arguments_);
    const Cost launched = launch.stop();
    const PhaseTimer wait(Phase::first_wait);
    device_.synchronize();
    return {.launch = launched, .wait = wait.stop()};
  }

  Timing launch_in_time() {
    if (!options_.timeout_seconds) return launch_and_wait();
    // Nothing cancels a kernel but the process's exit. Until then the thread keeps the module and the
    // buffers alive, since freeing them would wait for the kernel.
    std::packaged_task<Timing()> task([self = shared_from_this()] { return self->launch_and_wait(); });
    std::future<Timing> timing = task.get_future();
    std::thread(std::move(task)).detach();
    if (timing.wait_for(std::chrono::duration<double>(*options_.timeout_seconds)) == std::future_status::timeout) {
      detail::fail(ErrorCode::timed_out, "kernel {} timed out: it was still running after {} s", job_.kernel->name,
                   *options_.timeout_seconds);
    }
    return timing.get();
  }

  void download() {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const PlannedBuffer& planned = job_.plan.buffers[i];
      Result result{.name = planned.name, .data = buffers_[i].download()};
      result.changed = count_changed(planned.data, result.data);
      const auto wanted = std::ranges::find(job_.wanted, std::optional(i), &Wanted::buffer);
      if (wanted != job_.wanted.end()) result.wanted = &*wanted;
      outcome_.results.push_back(std::move(result));
    }
    for (const Wanted& wanted : job_.wanted) {
      if (wanted.global == nullptr) continue;
      Array data =
          Array::uninitialized(wanted.global_type, {wanted.global->size / detail::size_of(wanted.global_type)});
      module_.global(wanted.global->symbol).read(data.bytes());
      outcome_.results.push_back({.name = wanted.global->name, .data = std::move(data), .wanted = &wanted});
    }
  }

  void check_guards() const {
    std::vector<std::string> overruns;
    for (const GuardedBuffer& buffer : buffers_) {
      if (auto overrun = buffer.overrun()) overruns.push_back(std::move(*overrun));
    }
    if (overruns.empty()) return;
    detail::fail(ErrorCode::kernel_fault, "kernel {} wrote out of bounds: {}", job_.kernel->name,
                 detail::join(overruns, "; "));
  }

  void repeat() {
    std::vector<double> launch_ms;
    std::vector<double> wait_ms;
    for (std::uint64_t round = 0; round < options_.repeat; ++round) {
      for (const GuardedBuffer& buffer : buffers_) buffer.upload();
      for (const auto& [memory, bytes] : initial_globals_) memory.write(bytes);
      std::string repeated_output;
      const PrintfCapture capture(repeated_output);
      const Timing timing = launch_in_time();
      launch_ms.push_back(timing.launch.ms);
      wait_ms.push_back(timing.wait.ms);
    }
    outcome_.later = {.count = options_.repeat, .launch_ms = median(launch_ms), .wait_ms = median(wait_ms)};
    check_guards();
  }

  Device device_;
  const Job& job_;
  const Options& options_;
  Outcome& outcome_;
  Module module_;
  Kernel kernel_;
  LaunchConfig shape_;
  std::vector<GuardedBuffer> buffers_;
  std::vector<Memory> memories_;
  ArgumentList arguments_;
  std::vector<std::pair<Memory, std::vector<std::byte>>> initial_globals_;
};

}  // namespace

void execute(const Device& device, const Job& job, const Options& options, Outcome& outcome) {
  std::make_shared<Execution>(device, job, options, outcome)->run();
}

}  // namespace cukload::cli
