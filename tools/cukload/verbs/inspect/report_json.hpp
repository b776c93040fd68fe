#pragma once

#include "output/json.hpp"
#include "verbs/inspect/kernel_analyzer.hpp"

namespace cukload::cli {

/// An entry of `kernels`.
[[nodiscard]] Json finding_json(const KernelFinding& finding, const InspectedFile& inspected);
/// An entry of `members`.
[[nodiscard]] Json member_json(const InspectedFile& inspected, std::size_t index);

}  // namespace cukload::cli
