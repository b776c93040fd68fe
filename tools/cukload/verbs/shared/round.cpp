#include "verbs/shared/round.hpp"

#include "output/check_report.hpp"
#include "output/run_report.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

const char* verdict_for(ErrorCode code) {
  switch (code) {
    case ErrorCode::check_failed: return "wrong";
    case ErrorCode::kernel_fault: return "faulted";
    case ErrorCode::timed_out: return "timed out";
    case ErrorCode::compile_failed: return "compile failed";
    default: return "failed";
  }
}

}  // namespace

void RoundSummary::add_kernel(const KernelInfo& kernel) {
  if (!kernel.registers || std::ranges::count(kernels, kernel.name, &KernelResources::kernel) != 0) return;
  kernels.push_back({.kernel = kernel.name,
                     .registers = *kernel.registers,
                     .spilled_bytes = kernel.spills.value_or(Spills{}).store_bytes});
}

void RoundSummary::add_outcome(const job::Job& job, const job::JobOutcome& outcome) {
  for (const job::Launch& launch : job.launches) add_kernel(*launch.kernel);
  std::vector<job::Check> checks = outcome.checks;
  for (const job::ReferenceVerdict& each : outcome.verdicts)
    checks.insert(checks.end(), each.checks.begin(), each.checks.end());
  verdict = checks.empty() ? "unchecked" : "passed";
  for (const job::Check& check : checks) {
    largest_difference = std::max(largest_difference, check.comparison.max_difference);
    if (!check.passed()) details += check_text(check);
  }
  for (const std::string& warning : RunReport{.job = job, .outcome = outcome}.warnings())
    details += "  warning: " + warning + '\n';
  for (const job::ReferenceVerdict& each : outcome.verdicts) {
    if (!each.unpaired.empty()) details += "  left out of the comparison: " + detail::join(each.unpaired, ", ") + '\n';
  }
  for (const job::Launch& launch : job.launches) {
    for (const std::string& note : launch.plan.notes) details += "  note: " + note + '\n';
  }
  details += outcome.output;
  const Costs& costs = outcome.costs;
  us = 1e3 * (outcome.later ? outcome.later->launch_ms + outcome.later->wait_ms
                            : costs.ms(Phase::first_launch) + costs.ms(Phase::first_wait));
}

void RoundSummary::add_failure(const Error& error) {
  has_failed = true;
  code = error.code();
  verdict = verdict_for(code);
}

}  // namespace cukload::cli
