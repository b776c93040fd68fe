#pragma once

#include "output/json.hpp"
#include "verbs/inspect/kernel_analyzer.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// What `--diff` keeps of a kernel.
struct KernelMetrics {
  explicit KernelMetrics(const KernelFinding& finding);

  std::string name;
  std::string symbol;
  std::string arch;
  std::vector<std::pair<std::string_view, std::size_t>> figures;  ///< Only those that are known.
  std::vector<MixEntry> mix;
};

/// Inspects what `--diff` names and compares `before` with it, in text or under "diff".
void compare(InspectedFile& inspected, const std::vector<KernelMetrics>& before, Json& document);

}  // namespace cukload::cli
