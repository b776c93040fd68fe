#pragma once

// Which argument belongs to which parameter.

#include "job/plan/arguments/value.hpp"
#include "job/spec/argument.hpp"

#include <span>
#include <vector>

namespace cukload::job {

[[nodiscard]] std::vector<ValueTarget> targets_of(const KernelInfo& kernel);

/// Whether it could be a struct with no fields, such as a functor.
[[nodiscard]] bool may_be_empty(const ValueTarget& target) noexcept;

/// For each parameter, a pointer into `arguments`, or null if it has no argument. An unnamed argument goes to the first
/// parameter that earlier arguments left open.
[[nodiscard]] std::vector<const ArgumentSpec*> match_arguments(const KernelInfo& kernel,
                                                               std::span<const ArgumentSpec> arguments);

}  // namespace cukload::job
