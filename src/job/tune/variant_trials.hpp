#pragma once

#include <cukload/variant.hpp>

#include "job/reference/reference_outputs.hpp"
#include "job/runner.hpp"
#include "measure/timing_rig.hpp"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace cukload::job {

/// A variant that has passed its checks.
struct TimedVariant {
  std::vector<double> samples_us{};
  int max_registers = 0;                ///< The variant's register cap, if the spec has a formula for it.
  std::vector<std::string> warnings{};  ///< The warnings that a plain run would give.

  static auto fields(auto& self) { return std::tie(self.samples_us, self.max_registers, self.warnings); }
};

/// A reference couldn't be run, which is no variant's fault.
class ReferenceFailed : public Error {
public:
  using Error::Error;
};

/// A running kernel can't be cancelled. These hooks announce each wait, so that another process can end this one when a
/// wait takes too long.
struct TrialHooks {
  double timeout_seconds = 0;  ///< For one launch.
  /// Called with the time limit before each wait for the GPU, and with 0 after the wait.
  std::function<void(double seconds, bool is_reference)> on_wait{};
  decltype(RunOptions::around_launch) around_launch{};
};

/// Compiles, checks and times the variants of one job, each given by its index. Any error except `ReferenceFailed` is
/// the variant's fault.
class VariantTrials {
public:
  /// `runner` must outlive it.
  VariantTrials(JobRunner& runner, JobSpec spec, std::vector<ReferenceSpec> references, std::vector<Variant> variants,
                TrialHooks hooks);

  /// Starts a compile, and leaves any error for the variant's turn.
  void compile_ahead(std::size_t variant);

  /// Fixes the inputs of all variants to this variant's. If the job has no other check, this variant's results become
  /// the reference. Call it first. Returns a warning if the kernel has nothing to check.
  [[nodiscard]] std::optional<std::string> take_baseline(std::size_t variant);
  /// Checks a variant, and takes just enough samples to tell the leaders from the rest.
  [[nodiscard]] TimedVariant time_briefly(std::size_t variant);
  /// Checks the variants, and times them in turn.
  [[nodiscard]] std::vector<TimedVariant> time_closely(std::span<const std::size_t> variants);

private:
  class CheckedRun;
  using TakeSamples = std::function<std::vector<Timing>(std::span<const TimedWork>, double launch_seconds)>;

  [[nodiscard]] JobSpec spec_of(std::size_t variant) const;
  const PendingBuild& compiling(std::size_t variant);
  [[nodiscard]] Job plan(std::size_t variant);
  [[nodiscard]] RunOptions run_options(double seconds, bool is_reference) const;
  void run_references(const Job& first, const JobSpec& spec);
  [[nodiscard]] std::optional<std::string> take_as_reference(const Job& job);
  [[nodiscard]] std::vector<TimedVariant> time(std::span<const std::size_t> variants, const TakeSamples& take);

  JobRunner& runner_;
  JobSpec spec_;
  std::vector<ReferenceSpec> references_;
  std::vector<Variant> variants_;
  TrialHooks hooks_;
  std::set<std::string> template_names_;
  std::map<std::size_t, PendingBuild> compiling_;
  /// For each launch of the baseline, the names and values of the arguments that nobody gave.
  std::vector<std::map<std::string, std::string>> assumed_;
  std::set<std::string> assumed_outputs_;
  std::vector<ReferenceOutputs> expected_;
  std::optional<detail::TimingRig> sampler_;
  BufferSet previous_;  ///< The last variant's buffers, for the next variant to reuse.
};

}  // namespace cukload::job
