#include "tuning/ranking.hpp"

#include "support/sort_stably.hpp"
#include "tuning/space.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace cukload {

std::string_view to_string(VariantStatus status) noexcept {
  switch (status) {
    case VariantStatus::ok: return "ok";
    case VariantStatus::wrong: return "wrong";
    case VariantStatus::faulted: return "faulted";
    case VariantStatus::timed_out: return "timed_out";
    case VariantStatus::compile_failed: return "compile_failed";
    case VariantStatus::cannot_launch: return "cannot_launch";
  }
  return "unknown";
}

namespace detail {
namespace {

std::pair<int, double> rank_of(const VariantResult& result) {
  if (!is_ok(result)) return {2, 0};
  return {result.retimed ? 0 : 1, result.us.p50};
}

}  // namespace

std::vector<VariantResult> ranked(std::vector<VariantResult> results) {
  sort_stably(results, rank_of);
  return results;
}

std::vector<VariantResult> leaders(std::span<const VariantResult> results, std::size_t count) {
  std::vector<VariantResult> good;
  std::ranges::copy_if(results, std::back_inserter(good), is_ok);
  sort_stably(good, [](const VariantResult& result) { return result.us.p50; });
  if (count < good.size()) good.resize(count);
  return good;
}

std::optional<VariantResult> winner(std::span<const VariantResult> results) {
  const auto best = std::ranges::min_element(results, {}, rank_of);
  if (best == results.end() || !is_ok(*best) || !best->retimed) return std::nullopt;
  return *best;
}

std::vector<Variant> untried(std::span<const Variant> variants, std::span<const VariantResult> results) {
  std::set<std::string> tried;
  for (const VariantResult& result : results) tried.insert(variant_id(result.variant));
  std::vector<Variant> rest;
  std::ranges::copy_if(variants, std::back_inserter(rest),
                       [&](const Variant& variant) { return !tried.contains(variant_id(variant)); });
  return rest;
}

std::optional<VariantStatus> status_for(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::check_failed: return VariantStatus::wrong;
    case ErrorCode::kernel_fault: return VariantStatus::faulted;
    case ErrorCode::timed_out: return VariantStatus::timed_out;
    case ErrorCode::compile_failed:
    case ErrorCode::compiler_crashed:
    case ErrorCode::link_failed: return VariantStatus::compile_failed;
    case ErrorCode::bad_launch:
    case ErrorCode::wrong_target: return VariantStatus::cannot_launch;
    default: return std::nullopt;
  }
}

}  // namespace detail
}  // namespace cukload
