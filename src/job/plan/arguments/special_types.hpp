#pragma once

// What a parameter's type allows beyond its numbers: enumerators' names, or nothing at all.

#include "job/plan/arguments/value.hpp"
#include "job/plan/plan.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace cukload::job {

/// If no VALUE can describe the parameter, returns the reason and what to do instead.
[[nodiscard]] std::optional<std::string_view> why_unsupported(const ValueTarget& target) noexcept;

/// The spec with a number in place of each enumerator's name.
[[nodiscard]] LaunchSpec with_enumerator_numbers(const KernelInfo& kernel, LaunchSpec spec,
                                                 std::span<const detail::Enumerator> enumerators);

}  // namespace cukload::job
