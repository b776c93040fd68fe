#pragma once

// What a parameter's type allows beyond its numbers: enumerators' names, or nothing at all.

#include "plan/plan.hpp"
#include "plan/value.hpp"

#include <optional>
#include <span>
#include <string_view>

namespace cukload::cli {

/// For a kind of parameter that no VALUE describes: what it is, and what to do.
[[nodiscard]] std::optional<std::string_view> why_not_givable(const Target& target) noexcept;

/// The request with a number in place of each enumerator's name.
[[nodiscard]] Request with_enumerator_numbers(const KernelInfo& kernel, Request request,
                                              std::span<const detail::Enumerator> enumerators);

}  // namespace cukload::cli
