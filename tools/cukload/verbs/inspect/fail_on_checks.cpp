#include "verbs/inspect/fail_on_checks.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"
#include "verbs/inspect/wording.hpp"

#include <algorithm>

namespace cukload::cli {
namespace {

/// Why the kernel can't be checked for this advice; empty if it can.
std::string_view why_unchecked(AdviceKind kind, const KernelFinding& finding) {
  const KernelInfo& kernel = finding.kernel;
  if (needs_sass(kind, kernel) && finding.sass.instructions.empty()) return "its machine code can't be read";
  if (kind == AdviceKind::spills && !kernel.spills && kernel.local_bytes > 0) {
    return "it uses local memory, and the file doesn't say whether for spills; inspect its source";
  }
  if (kind == AdviceKind::performance_loss && !finding.was_assembled_here)
    return "a built file doesn't keep the assembler's warnings; inspect its source or its PTX";
  if (kind == AdviceKind::occupancy_cliff && !finding.occupancy) return "its target's limits aren't known";
  const bool block_is_known = finding.launch.threads > 0 || kernel.max_threads > 0 || kernel.required_block.given();
  return kind == AdviceKind::partial_warp && !block_is_known ? "its block isn't known; give --block" : "";
}

}  // namespace

bool needs_sass(AdviceKind kind, const KernelInfo& kernel) {
  switch (kind) {
    case AdviceKind::spills: return !kernel.spills && kernel.local_bytes > 0;
    case AdviceKind::local_array: return kernel.local_bytes > 0;
    case AdviceKind::double_precision: return true;
    default: return false;
  }
}

void FailOnChecks::check(const KernelFinding& finding) {
  if (!is_set()) return;
  const KernelInfo& kernel = finding.kernel;
  const auto verdict = [&](std::string_view check, std::string_view reason) {
    return Failure{kernel.name, kernel.arch, std::string(check), std::string(reason)};
  };
  if (!kernel.registers) {
    with_ptx_.try_emplace(kernel.symbol, verdict("ptx", "it has no machine code; inspect a build for an sm_ target"));
    return;
  }
  with_machine_code_.insert(kernel.symbol);
  if (inspect_options_.max_registers && *kernel.registers > *inspect_options_.max_registers) {
    offenders_.push_back(verdict("max_registers", fmt::format("{} registers, over the limit of {}", *kernel.registers,
                                                              *inspect_options_.max_registers)));
  }
  for (const AdviceKind kind : std::set(inspect_options_.fail_on.begin(), inspect_options_.fail_on.end())) {
    if (const auto advice = std::ranges::find(finding.advice, kind, &Advice::kind); advice != finding.advice.end()) {
      const std::string places = advice->lines.empty() ? "" : ", at " + places_text(advice->lines);
      offenders_.push_back(verdict(to_string(kind), advice->evidence + places));
    } else if (const std::string_view reason = why_unchecked(kind, finding); !reason.empty()) {
      unchecked_.push_back(verdict(to_string(kind), reason));
    }
  }
}

std::string FailOnChecks::listed(const std::vector<Failure>& verdicts) {
  constexpr std::size_t most_listed = 50;
  std::string text;
  for (const Failure& one : std::span(verdicts).first(std::min(verdicts.size(), most_listed))) {
    text += fmt::format("\n  {} ({}): {}: {}", shortened(one.name), one.arch, one.check, one.reason);
  }
  if (verdicts.size() > most_listed)
    text += fmt::format("\n  and {} more", detail::grouped(verdicts.size() - most_listed));
  return text;
}

void FailOnChecks::conclude(const std::string& file, Json& document) const {
  if (!is_set()) return;
  Json offenders = Json::array();
  for (const Failure& one : offenders_) {
    offenders.push(
        Json().set("name", one.name).set("arch", one.arch).set("check", one.check).set("reason", one.reason));
  }
  document.set("offenders", std::move(offenders));
  if (!offenders_.empty()) {
    detail::fail(ErrorCode::check_failed, "{} fails {}:{}", file, detail::counted(offenders_.size(), "check"),
                 listed(offenders_));
  }
  std::vector<Failure> unchecked = unchecked_;
  for (const auto& [symbol, verdict] : with_ptx_) {
    if (!with_machine_code_.contains(symbol)) unchecked.push_back(verdict);
  }
  if (!unchecked.empty()) detail::fail(ErrorCode::bad_argument, "can't check {}:{}", file, listed(unchecked));
  if (with_machine_code_.empty()) {
    detail::fail(ErrorCode::not_found, "can't check {}: it has no kernels; name a template's instance with -k", file);
  }
}

}  // namespace cukload::cli
