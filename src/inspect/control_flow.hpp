#pragma once

#include "inspect/sass_text.hpp"

#include <cstddef>
#include <vector>

namespace cukload::detail {

/// For each instruction, by index, what may run just before it. Entries past the last instruction are junctions,
/// where all the returns of one function meet, for instance: they keep the number of edges linear.
using Predecessors = std::vector<std::vector<std::size_t>>;

[[nodiscard]] Predecessors find_predecessors(const LabelledCode& code);

}  // namespace cukload::detail
