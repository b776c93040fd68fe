#pragma once

#include "output/json.hpp"
#include "verbs/inspect/survey.hpp"

namespace cukload::cli {

/// An entry of `kernels`.
[[nodiscard]] Json finding_json(const KernelFinding& finding, const InspectedFile& subject);
/// An entry of `members`.
[[nodiscard]] Json member_json(const InspectedFile& subject, std::size_t index);

}  // namespace cukload::cli
