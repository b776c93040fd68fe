#include "tuning/sweep_plan.hpp"

#include "tuning/space.hpp"

#include <algorithm>
#include <utility>

namespace cukload::detail {

VariantIndex::VariantIndex(std::span<const Variant> all) {
  for (std::size_t i = 0; i < all.size(); ++i) indices_.emplace(variant_id(all[i]), i);
}

std::size_t VariantIndex::of(const Variant& variant) const { return indices_.at(variant_id(variant)); }

std::vector<Variant> SweepPlan::variants_at(std::span<const std::size_t> indices) const {
  std::vector<Variant> variants;
  for (const std::size_t index : indices) variants.push_back(all[index]);
  return variants;
}

SweepPlan plan_sweep(std::vector<Variant> all, const SweepLimits& limits) {
  SweepPlan plan{.all = std::move(all), .shard = limits.shard};
  const VariantIndex index(plan.all);
  for (const Variant& variant : sample_variants(plan.all, limits.max_variants, limits.seed))
    plan.chosen.push_back(index.of(variant));
  std::ranges::sort(plan.chosen);
  std::vector<Variant> own = shard_variants(plan.variants_at(plan.chosen), plan.shard);
  // Wherever the time runs out, what was tried should be a fair sample.
  if (limits.has_time_limit && !own.empty()) own = sample_variants(std::move(own), 0, limits.seed);
  for (const Variant& variant : own) plan.own.push_back(index.of(variant));
  return plan;
}

}  // namespace cukload::detail
