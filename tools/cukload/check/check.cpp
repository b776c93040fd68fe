#include "check/check.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <vector>

namespace cukload::cli {

std::string failure_text(const Check& check) {
  const Comparison& found = check.comparison;
  const std::string when = check.launch > 1 ? fmt::format("in launch {}, ", check.launch) : "";
  if (found.mismatches > 0) {
    return fmt::format("{}{} differs from {} in {} of {}", when, check.name, check.reference,
                       detail::grouped(found.mismatches), detail::counted(found.count, "number"));
  }
  if (check.unwritten > 0) {
    return fmt::format("the kernel didn't write {} of {} that {} has. If it may count on a cleared output, give {}",
                       detail::counted(check.unwritten, "number"), check.name, check.reference, check.cleared);
  }
  if (found.count == 0) return fmt::format("{} has no numbers, so nothing was compared", check.name);
  return fmt::format("the numbers of {} are too small for {}'s type to tell them from zeros; use larger inputs",
                     check.reference, check.name);
}

std::vector<std::string> weak_checks(std::span<const Check> checks) {
  std::vector<std::string> sentences;
  for (const Check& check : checks) {
    if (!check.passed() || !check.comparison.zeros_would_pass) continue;
    sentences.push_back(
        fmt::format("an all-zero {} would have passed: every number of {} is within the tolerance of zero; if that "
                    "isn't meant, use larger inputs or a smaller tolerance",
                    check.name, check.reference));
  }
  return sentences;
}

void require_passed(std::span<const Check> checks) {
  std::vector<std::string> unmet;
  for (const Check& check : checks) {
    if (!check.passed()) unmet.push_back(failure_text(check));
  }
  if (!unmet.empty()) detail::fail(ErrorCode::check_failed, "check failed: {}", detail::join(unmet, "; "));
}

}  // namespace cukload::cli
