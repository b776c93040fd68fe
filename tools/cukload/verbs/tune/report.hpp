#pragma once

// A sweep as text and as JSON.

#include "output/console.hpp"
#include "output/json.hpp"
#include "verbs/tune/child_tester.hpp"

namespace cukload::cli {

/// A bar on a terminal's standard error, and elsewhere a line a variant.
class SweepProgress {
public:
  explicit SweepProgress(std::size_t variants) : progress_(variants), variants_(variants) {}
  SweepProgress(const SweepProgress&) = delete;
  SweepProgress(SweepProgress&&) = delete;
  SweepProgress& operator=(const SweepProgress&) = delete;
  SweepProgress& operator=(SweepProgress&&) = delete;
  ~SweepProgress() { progress_.hide(); }

  void advance(const VariantResult& result);

private:
  Progress progress_;
  std::size_t variants_;
  std::size_t done_ = 0;
};

void print_sweep_plan(const detail::SweepPlan& plan);
void add_sweep_plan(const detail::SweepPlan& plan, Json& document);

void print_sweep(const Options& options, const detail::SweepPlan& plan, const ShardPlacement& placement,
                 const SweepReport& report);
void add_sweep(const Options& options, const detail::SweepPlan& plan, const SweepReport& report, Json& document);

}  // namespace cukload::cli
