#include "job/bench/replay.hpp"

#include <cukload/error.hpp>

#include "job/bench/roofline.hpp"
#include "measure/activity.hpp"

#include <algorithm>
#include <chrono>

namespace cukload::job {
namespace {

constexpr double most_launches = 50;
constexpr double batch_us = 2000;
constexpr double batch_bytes = 256 << 20;
constexpr std::size_t most_rounds = 25;
constexpr std::chrono::milliseconds time_limit{100};

std::size_t batch_size(const Job& job, double kernel_us) {
  if (job.capture) return 1;
  std::size_t bytes = job.image().data().size() + job.buffers.total_bytes();
  for (const GlobalInfo* global : job.globals()) bytes += global->size;
  const double fitting = std::min(batch_us / std::max(kernel_us, 1.0), batch_bytes / static_cast<double>(bytes));
  return static_cast<std::size_t>(
      std::clamp(fitting, 1.0, std::max(1.0, most_launches / static_cast<double>(job.launches.size()))));
}

void fill_batch(TimedJobs& jobs, const Job& job, std::size_t size, Batch& batch) {
  try {
    while (batch.size() < size) batch.push_back(&jobs.add(job));
  } catch (const Error& error) {
    // A smaller batch will do.
    if (error.code() != ErrorCode::out_of_memory) throw;
  }
}

class PaceSamples {
public:
  void take(const TimedJobs& jobs, const Batch& batch, const std::function<void()>& launch) {
    {
      const detail::ActivityTag tag(detail::housekeeping_tag);
      for (const TimedWork* work : batch) work->restore(jobs.stream());
    }
    jobs.stream().synchronize();
    const auto start = std::chrono::steady_clock::now();
    const auto each_us = [&] {
      return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() /
             static_cast<double>(batch.size());
    };
    launch();
    const double host_us = each_us();
    jobs.wait(batch.size());
    done_us_.push_back(each_us());
    host_us_.push_back(host_us);
  }

  [[nodiscard]] LaunchPace median() const {
    return {.host_us = distribution(host_us_).p50, .done_us = distribution(done_us_).p50};
  }

private:
  std::vector<double> host_us_;
  std::vector<double> done_us_;
};

}  // namespace

Replay compare_replay(TimedJobs& jobs, const Job& job, Batch& batch, double kernel_us) {
  fill_batch(jobs, job, batch_size(job, kernel_us), batch);
  const auto launch_each = [&] {
    for (const TimedWork* each : batch) each->launch(jobs.stream());
  };
  const Graph& graph = jobs.record(launch_each);

  PaceSamples plain;
  PaceSamples replayed;
  const auto end = std::chrono::steady_clock::now() + time_limit;
  for (std::size_t round = 0; round < most_rounds && (round == 0 || std::chrono::steady_clock::now() < end); ++round) {
    plain.take(jobs, batch, launch_each);
    replayed.take(jobs, batch, [&] { graph.launch(jobs.stream()); });
  }
  return {.launches = batch.size(), .plain = plain.median(), .graph = replayed.median()};
}

std::optional<double> time_in_a_row(TimedJobs& jobs, const Job& job, Batch& batch, double kernel_us,
                                    detail::SamplingOptions options) {
  constexpr std::size_t most_before = 16;
  const std::size_t bytes = 1 + job.buffers.total_bytes();
  const std::size_t before = 1 + 2 * l2_bytes(jobs.device()) / bytes;
  if (job.capture || !options.timing.cold_cache || before > most_before ||
      kernel_us * static_cast<double>(before) > batch_us / 2)
    return std::nullopt;
  fill_batch(jobs, job, before + 1, batch);
  if (batch.size() <= before) return std::nullopt;

  const auto run_the_others = [copies = std::span(batch).first(before + 1)](StreamView stream) {
    for (const TimedWork* copy : copies) copy->restore(stream);
    for (const TimedWork* copy : copies.subspan(1)) copy->launch(stream);
  };
  const TimedWork work{.launch = batch.front()->launch, .restore = run_the_others};
  options.timing.cold_cache = false;
  return detail::sample(jobs.device(), std::span(&work, 1), options).front().us.p50;
}

}  // namespace cukload::job
