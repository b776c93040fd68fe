#pragma once

// The advice that rests on a kernel's instructions.

#include <cukload/advice.hpp>

#include <optional>
#include <vector>

namespace cukload::detail {

using Instructions = std::vector<const SassInstruction*>;

/// The instructions that the kernel's author can change. The list leaves out the toolkit's own subroutines, and the
/// slow path that `sinf`, `cosf` and `tanf` take for huge arguments. That path uses both a local array and double
/// precision, and would cause false advice.
[[nodiscard]] Instructions user_instructions(const SassListing& sass);

[[nodiscard]] std::optional<Advice> spill_advice(const KernelInfo& kernel, const SassListing& sass);
[[nodiscard]] std::optional<Advice> local_array_advice(const KernelInfo& kernel, const Instructions& code);
[[nodiscard]] std::optional<Advice> double_precision_advice(const KernelInfo& kernel, const Instructions& code);

}  // namespace cukload::detail
