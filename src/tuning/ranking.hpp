#pragma once

#include <cukload/error.hpp>
#include <cukload/tuning.hpp>

#include <span>

namespace cukload::detail {

[[nodiscard]] inline bool is_ok(const VariantResult& result) noexcept { return result.status == VariantStatus::ok; }

/// Sorts retimed variants first, then the other correct ones, each by median. Failures come last, in their given order.
[[nodiscard]] std::vector<VariantResult> ranked(std::vector<VariantResult> results);

/// At most `count` correct variants, with the lowest medians.
[[nodiscard]] std::vector<VariantResult> leaders(std::span<const VariantResult> results, std::size_t count);

/// The fastest of those that were timed again.
[[nodiscard]] std::optional<VariantResult> winner(std::span<const VariantResult> results);

/// The variants that have no result, in their order.
[[nodiscard]] std::vector<Variant> untried(std::span<const Variant> variants, std::span<const VariantResult> results);

/// The status of a variant that threw this error. Nothing if the machine or the caller is at fault.
[[nodiscard]] std::optional<VariantStatus> status_for(ErrorCode code) noexcept;

}  // namespace cukload::detail
