#pragma once

#include "output/json.hpp"
#include "verbs/inspect/survey.hpp"

#include <string>
#include <vector>

namespace cukload::cli {

/// What `--diff` keeps of a kernel.
struct Measures {
  explicit Measures(const KernelFinding& finding);

  std::string name;
  std::string symbol;
  std::string arch;
  std::vector<std::pair<std::string_view, std::size_t>> figures;  ///< Only those that are known.
  std::vector<MixEntry> mix;
};

/// Inspects what `--diff` names and compares `before` with it, in text or under "diff".
void compare(InspectedFile& subject, const std::vector<Measures>& before, Json& document);

}  // namespace cukload::cli
