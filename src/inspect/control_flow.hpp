#pragma once

#include "inspect/sass_text.hpp"

#include <cstddef>
#include <vector>

namespace cukload::detail {

/// For each instruction, the indices of the instructions that may run just before it. Entries past the last instruction
/// are junctions, such as the point where all of a function's returns meet. Junctions keep the number of edges linear.
using Predecessors = std::vector<std::vector<std::size_t>>;

[[nodiscard]] Predecessors find_predecessors(const LabelledCode& code);

}  // namespace cukload::detail
