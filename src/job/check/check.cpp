#include "job/check/check.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <vector>

namespace cukload::job {

bool misses_update(const Comparison& after, const Array& before, const Array& expected, ToleranceRule rule) {
  // A narrow type's rtol is two of its steps, and a wide one's allows for long sums.
  const double rounding = rule.rtol / (rule.rtol > 1e-3 ? 2 : 10);
  if (!rule.is_default || !after.passed() || after.relative_error <= rounding) return false;
  const double update = compare(before, expected, {}).relative_error;
  return update > rounding && after.relative_error > update / 8;
}

std::string place_text(std::size_t index, std::span<const std::size_t> coordinates) {
  if (coordinates.size() < 2) return fmt::format("[{}]", index);
  std::vector<std::string> parts;
  for (const std::size_t coordinate : coordinates) parts.push_back(std::to_string(coordinate));
  return fmt::format("[{}] (index {})", detail::join(parts, ", "), index);
}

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
  if (check.misses_update) {
    return fmt::format("{}{} is hardly closer to {} than before the launch; if that is right, type an --rtol", when,
                       check.name, check.reference);
  }
  if (check.is_all_nan) return fmt::format("{} has only NaNs, as in {}; use other inputs", check.name, check.reference);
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

bool ReferenceVerdict::agrees() const { return !checks.empty() && std::ranges::all_of(checks, &Check::passed); }

}  // namespace cukload::job
