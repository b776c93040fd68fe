#include "job/run/execution.hpp"

#include "job/run/stepping.hpp"
#include "support/costs.hpp"
#include "support/phase_timer.hpp"

#include <algorithm>
#include <cstring>

namespace cukload::job {
namespace {

using detail::PhaseTimer;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Returns whether any result differs from the first run's.
bool note_variations(std::span<const ArrayResult> first, std::span<const ArrayResult> later,
                     std::vector<Variation>& varied) {
  bool differs = false;
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto before = first[i].data.bytes();
    if (before.empty() || std::memcmp(before.data(), later[i].data.bytes().data(), before.size()) == 0) continue;
    differs = true;
    const auto known = std::ranges::find(varied, first[i].name, &Variation::name);
    Variation& variation = known != varied.end() ? *known : varied.emplace_back(Variation{.name = first[i].name});
    ++variation.launches;
    variation.max_difference =
        std::max(variation.max_difference, compare(later[i].data, first[i].data, {}).max_difference);
  }
  return differs;
}

/// A kernel's costs repeat those of its context and its module.
Costs loading_costs(std::span<const LoadedJob::LoadedLaunch> launches) {
  Costs all = launches.front().kernel.costs();
  for (const LoadedJob::LoadedLaunch& launch : launches.subspan(1)) {
    const Costs own = launch.kernel.costs();
    for (const Cost& cost : own.phases()) {
      const auto is_same = [&](const Cost& other) {
        return other.phase == cost.phase && other.start_ms == cost.start_ms;
      };
      if (std::ranges::none_of(all.phases(), is_same)) detail::add_cost(all, cost);
    }
  }
  return all;
}

}  // namespace

Execution::Execution(const Device& device, const Job& job, const RunOptions& options, JobOutcome& outcome)
    : device_(device),
      job_(job),
      options_(options),
      outcome_(outcome),
      loaded_(std::make_shared<LoadedJob>(device, job)) {
  const std::vector<LoadedJob::LoadedLaunch>& launches = loaded_->launches();
  for (const LoadedJob::LoadedLaunch& each : launches) outcome.launches.push_back({.kernel = each.kernel.info()});
  outcome.costs = loading_costs(launches);
  loaded_->settle_shapes();
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const auto& [kernel, shape, arguments] = launches[i];
    outcome.launches[i].shape = shape;
    if (job.launches[i].warm_up) outcome.launches[i].warm_up = kernel.warm_up({.shared_bytes = shape.shared_bytes});
  }
  outcome.costs = loading_costs(launches);
  launch_first();
  if (outcome.launched) {
    // A kernel may wait for ever on an output that isn't cleared.
    const double seconds = options.timeout_seconds.value_or(10 + outcome.costs.ms(Phase::first_wait) / 10);
    std::string dropped;
    find_unwritten(
        job, *loaded_, options.is_compared, [&] { static_cast<void>(launch(seconds, dropped)); }, outcome.results);
  }
  outcome.checks = check_expectations(job, outcome.results);
  outcome.has_results = true;
}

void Execution::launch_first() {
  const auto timed = [this](Phase phase, const auto& step) {
    const PhaseTimer timer(phase);
    step();
    detail::add_cost(outcome_.costs, timer.stop());
  };
  timed(Phase::allocate, [&] { loaded_->allocate(options_.guards); });
  timed(Phase::upload, [&] { loaded_->upload(); });
  const bool expects =
      std::ranges::any_of(job_.outputs, [](const RequestedOutput& each) { return !each.expectations.empty(); });
  if (options_.repeats > 0 || options_.is_compared || expects) loaded_->remember_globals();
  if (std::ranges::any_of(loaded_->launches(), [](const auto& each) { return each.shape.grid.x != 0; })) {
    outcome_.launched = true;
    const Costs first = launch(options_.timeout_seconds, outcome_.output);
    for (const Cost& cost : first.phases()) detail::add_cost(outcome_.costs, cost);
  }
  timed(Phase::download, [&] { outcome_.results = download_results(job_, *loaded_); });
  loaded_->check_guards();
}

Costs Execution::launch(std::optional<double> timeout_seconds, std::string& output) const {
  Costs costs;
  const auto work = [&] { costs = launch_step_by_step(device_, job_, loaded_, timeout_seconds); };
  options_.around_launch ? options_.around_launch(work, output) : work();
  return costs;
}

void Execution::repeat(const Recheck& recheck) {
  if (!outcome_.launched || options_.repeats == 0) return;
  std::vector<double> launch_ms;
  std::vector<double> wait_ms;
  std::vector<Variation> varied;
  const JobResults& first = outcome_.results;
  for (std::uint64_t number = 2; number <= options_.repeats + 1; ++number) {
    loaded_->restore();
    std::string dropped;
    const Costs costs = launch(options_.timeout_seconds, dropped);
    launch_ms.push_back(costs.ms(Phase::first_launch));
    wait_ms.push_back(costs.ms(Phase::first_wait));

    const JobResults later = download_results(job_, *loaded_);
    const bool buffers_vary = note_variations(std::span(first.shown).first(job_.buffers.size()), later.shown, varied);
    if (!note_variations(first.globals, later.globals, varied) && !buffers_vary) continue;
    keep_failures(outcome_.checks, check_expectations(job_, later), number);
    recheck(later, number);
  }
  outcome_.later = {.count = options_.repeats,
                    .launch_ms = median(launch_ms),
                    .wait_ms = median(wait_ms),
                    .varied = std::move(varied)};
  loaded_->check_guards();
}

void keep_failures(std::vector<Check>& checks, std::vector<Check> later, std::uint64_t launch) {
  for (Check& check : later) {
    if (check.passed()) continue;
    check.launch = launch;
    const auto earlier = std::ranges::find_if(
        checks, [&](const Check& each) { return each.name == check.name && each.reference == check.reference; });
    if (earlier == checks.end()) {
      checks.push_back(std::move(check));
    } else if (earlier->passed()) {
      *earlier = std::move(check);
    }
  }
}

}  // namespace cukload::job
