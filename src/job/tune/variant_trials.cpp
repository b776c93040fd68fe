#include "job/tune/variant_trials.hpp"

#include "job/run/timed_work.hpp"
#include "job/tune/variant_spec.hpp"
#include "runtime/context.hpp"
#include "support/access.hpp"
#include "support/fail.hpp"
#include "tuning/space.hpp"

#include <algorithm>
#include <deque>
#include <iterator>
#include <limits>
#include <memory>
#include <utility>

namespace cukload::job {
namespace {

/// The first pass only finds the leaders. It takes as many samples as fit into this time, from 3 to 9.
constexpr double first_pass_seconds = 0.002;
constexpr TimingOptions second_pass{.max_seconds = 0.2, .precision = 0.005, .min_samples = 30, .max_samples = 1000};
/// An upper bound on the launches in one timing of a slow kernel.
constexpr double slow_launches = 30;
/// The time that a timing may need besides its launches.
constexpr double set_up_seconds = 5;

/// A reference may be far slower than any variant.
constexpr double least_reference_seconds = 20;

std::vector<std::map<std::string, std::string>> assumed_arguments(const Job& job) {
  std::vector<std::map<std::string, std::string>> by_launch;
  for (const Launch& launch : job.launches) {
    auto& arguments = by_launch.emplace_back();
    for (const Binding& param : launch.plan.params) {
      if (param.given == ValueSource::assumed) arguments.emplace(param.name, param.text);
    }
  }
  return by_launch;
}

bool touches_any(const JobResults& results) {
  return std::ranges::any_of(results.shown, &ArrayResult::is_touched) ||
         std::ranges::any_of(results.globals, &ArrayResult::is_touched);
}

}  // namespace

/// A variant on the GPU, after a first run that met its expectations and agreed with each reference.
class VariantTrials::CheckedRun {
public:
  /// Throws `check_failed`. `job` must outlive it.
  CheckedRun(const VariantTrials& trials, const Job& job)
      : execution_(trials.runner_.device(), job, trials.run_options(trials.hooks_.timeout_seconds, false), outcome_) {
    for (const Launch& launch : job.launches) add_warnings(launch.plan.notes);
    std::vector<Check> checks = outcome_.checks;
    if (job.launches.size() == 1 && !job.capture)
      add_warnings(shape_warnings(*job.launches[0].kernel, loaded().launches()[0].shape, outcome_.results, checks));
    for (const ReferenceOutputs& expected : trials.expected_) {
      ReferenceVerdict verdict = compare_with_reference(job, outcome_.results, expected);
      if (verdict.checks.empty()) detail::fail(ErrorCode::check_failed, "{}", nothing_compared(expected.label));
      for (const std::string& name : verdict.unpaired) {
        warnings_.push_back(
            fmt::format("{} isn't compared with {}, as only one of the two has it", name, expected.label));
      }
      std::ranges::move(verdict.checks, std::back_inserter(checks));
    }
    require_passed(checks);
    add_warnings(weak_checks(checks));
    add_warnings(job.image().warnings());
  }

  [[nodiscard]] const LoadedJob& loaded() const noexcept { return execution_.loaded(); }
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept { return warnings_; }
  [[nodiscard]] JobResults take_results() { return std::exchange(outcome_.results, {}); }
  [[nodiscard]] double seconds() const {
    return (outcome_.costs.ms(Phase::first_launch) + outcome_.costs.ms(Phase::first_wait)) / 1e3;
  }

private:
  void add_warnings(const std::vector<std::string>& more) {
    warnings_.insert(warnings_.end(), more.begin(), more.end());
  }

  JobOutcome outcome_;
  Execution execution_;
  std::vector<std::string> warnings_;
};

VariantTrials::VariantTrials(JobRunner& runner, JobSpec spec, std::vector<ReferenceSpec> references,
                             std::vector<Variant> variants, TrialHooks hooks)
    : runner_(runner),
      spec_(std::move(spec)),
      references_(std::move(references)),
      variants_(std::move(variants)),
      hooks_(std::move(hooks)),
      template_names_(template_parameters(spec_, runner.compiler())) {}

JobSpec VariantTrials::spec_of(std::size_t variant) const {
  return with_variant(spec_, variants_.at(variant), template_names_);
}

const PendingBuild& VariantTrials::compiling(std::size_t variant) {
  if (const auto found = compiling_.find(variant); found != compiling_.end()) return found->second;
  return compiling_.emplace(variant, runner_.start_build(spec_of(variant))).first->second;
}

void VariantTrials::compile_ahead(std::size_t variant) {
  try {
    compiling(variant);
  } catch (const Error&) {
    return;
  }
}

Job VariantTrials::plan(std::size_t variant) {
  const std::shared_ptr<const BuiltFile> build = runner_.finish_build(compiling(variant));
  JobSpec spec = spec_of(variant);
  Job job = make_job(build, spec, &previous_);
  for (const Launch& launch : job.launches) detail::require_not_redefined(variants_.at(variant), launch.image);
  require_work(job);
  if (assumed_.empty() || assumed_ == assumed_arguments(job)) return job;

  // Assumed sizes follow the launch's shape, but every variant must solve the same problem.
  for (std::size_t i = 0; i < assumed_.size(); ++i) {
    for (const auto& [name, text] : assumed_[i]) spec.launches[i].arguments.push_back({.name = name, .value = text});
  }
  job = make_job(build, spec, &previous_);
  for (PlannedBuffer& buffer : job.buffers) buffer.is_assumed_output = assumed_outputs_.contains(buffer.name);
  return job;
}

RunOptions VariantTrials::run_options(double seconds, bool is_reference) const {
  const auto around_launch = [this, seconds, is_reference](const std::function<void()>& launch_and_wait,
                                                           std::string& output) {
    hooks_.on_wait(seconds, is_reference);
    hooks_.around_launch(launch_and_wait, output);
    hooks_.on_wait(0, false);
  };
  return {.timeout_seconds = std::numeric_limits<double>::infinity(),
          .is_compared = !references_.empty() || spec_.checks.expects.empty(),
          .around_launch = around_launch};
}

void VariantTrials::run_references(const Job& first, const JobSpec& spec) {
  const RunOptions options = run_options(std::max(2 * hooks_.timeout_seconds, least_reference_seconds), true);
  try {
    for (const ReferenceJob& reference : runner_.plan_references(first, spec, references_)) {
      expected_.push_back(run_reference(runner_.device(), reference, first, options));
    }
  } catch (const Error& error) {
    throw ReferenceFailed(error.code(), std::string("the reference gave no result: ") + error.what());
  }
}

std::optional<std::string> VariantTrials::take_as_reference(const Job& job) {
  JobResults results = CheckedRun(*this, job).take_results();
  if (results.shown.empty() && results.globals.empty()) {
    return "the kernel has no buffer or global, so its variants are timed without a check";
  }
  if (!touches_any(results)) {
    detail::fail(ErrorCode::check_failed,
                 "it changed no buffer or global, so nothing was compared; use other inputs, or give --expect");
  }
  for (ArrayResult& result : results.shown) result.requested = nullptr;  // The job is destroyed before the results.
  expected_.push_back({.label = "the first variant", .results = std::move(results)});
  return std::nullopt;
}

std::optional<std::string> VariantTrials::take_baseline(std::size_t variant) {
  Job first = plan(variant);
  run_references(first, spec_of(variant));
  const bool has_check = !expected_.empty() || !spec_.checks.expects.empty();
  std::optional<std::string> warning = has_check ? std::nullopt : take_as_reference(first);
  assumed_ = assumed_arguments(first);
  for (const PlannedBuffer& buffer : first.buffers) {
    if (buffer.is_assumed_output) assumed_outputs_.insert(buffer.name);
  }
  previous_ = std::move(first.buffers);
  return warning;
}

std::vector<TimedVariant> VariantTrials::time(std::span<const std::size_t> variants, const TakeSamples& take) {
  // Deques, since each run refers to its job, and each work to its run.
  std::deque<Job> jobs;
  std::deque<CheckedRun> runs;
  std::vector<TimedWork> works;
  double seconds = 0;
  for (const std::size_t variant : variants) {
    const Job& job = jobs.emplace_back(plan(variant));
    compiling_.erase(variant);
    CheckedRun& run = runs.emplace_back(*this, job);
    static_cast<void>(run.take_results());
    seconds += run.seconds();
    works.push_back(timed_work(runner_.device(), run.loaded()));
  }
  hooks_.on_wait(hooks_.timeout_seconds + set_up_seconds + (slow_launches * seconds), false);
  std::vector<Timing> timings;
  std::string dropped_output;
  hooks_.around_launch([&] { timings = take(works, seconds); }, dropped_output);
  hooks_.on_wait(0, false);

  std::vector<TimedVariant> timed;
  timed.reserve(timings.size());
  for (std::size_t i = 0; i < timings.size(); ++i) {
    timed.push_back({.samples_us = std::move(timings[i].samples_us),
                     .max_registers = spec_.build.register_cap ? jobs[i].build().compile.max_registers : 0,
                     .warnings = runs[i].warnings()});
  }
  previous_ = std::move(jobs.back().buffers);
  return timed;
}

TimedVariant VariantTrials::time_briefly(std::size_t variant) {
  const auto take = [&](std::span<const TimedWork> works, double launch_seconds) {
    const Device device = runner_.device();
    const detail::Context::Scope scope(*detail::Access::context(device));
    // All variants share one sampler, since setting it up takes longer than these samples.
    if (!sampler_) sampler_.emplace(device, detail::SamplingOptions{}).prepare(works);
    const auto count = static_cast<std::size_t>(std::clamp(first_pass_seconds / launch_seconds, 3.0, 9.0));
    return std::vector{Timing{.samples_us = sampler_->take(std::vector(count, works.data()), {})}};
  };
  return std::move(time({&variant, 1}, take).front());
}

std::vector<TimedVariant> VariantTrials::time_closely(std::span<const std::size_t> variants) {
  return time(variants, [&](std::span<const TimedWork> works, double /*launch_seconds*/) {
    return cukload::measure(runner_.device(), works, second_pass);
  });
}

}  // namespace cukload::job
