#include "check/check.hpp"

#include "support/fail.hpp"
#include "support/text.hpp"

#include <vector>

namespace cukload::cli {

void require_passed(std::span<const Check> checks) {
  std::vector<std::string> unmet;
  for (const Check& check : checks) {
    if (check.comparison.passed()) continue;
    unmet.push_back(fmt::format("{} differs from {} in {} of {}", check.name, check.reference,
                                detail::grouped(check.comparison.mismatches),
                                detail::counted(check.comparison.count, "number")));
  }
  if (!unmet.empty()) detail::fail(ErrorCode::check_failed, "check failed: {}", detail::join(unmet, "; "));
}

}  // namespace cukload::cli
