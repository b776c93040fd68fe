#pragma once

#include <cukload/error.hpp>
#include <cukload/tuning.hpp>

#include <span>

namespace cukload::detail {

[[nodiscard]] inline bool is_ok(const VariantResult& result) noexcept { return result.status == VariantStatus::ok; }

/// Those timed again by median, then the other good ones by median, then the failures in their given order.
[[nodiscard]] std::vector<VariantResult> ranked(std::vector<VariantResult> results);

/// The good ones with the lowest medians, at most `count`.
[[nodiscard]] std::vector<VariantResult> leaders(std::span<const VariantResult> results, std::size_t count);

/// The fastest of those that were timed again.
[[nodiscard]] std::optional<VariantResult> winner(std::span<const VariantResult> results);

/// The variants that have no result, in their order.
[[nodiscard]] std::vector<Variant> untried(std::span<const Variant> variants, std::span<const VariantResult> results);

/// What an error says of the variant that caused it. Nothing if it is the machine's or the caller's trouble.
[[nodiscard]] std::optional<VariantStatus> status_for(ErrorCode code) noexcept;

}  // namespace cukload::detail
