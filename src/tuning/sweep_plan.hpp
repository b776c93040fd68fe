#pragma once

#include <cukload/tuning.hpp>

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

/// Which variants a sweep tries. The lists of numbers are indices into `all`.
struct SweepPlan {
  std::vector<Variant> all{};
  std::vector<std::size_t> chosen{};  ///< The sample, over all shards.
  std::vector<std::size_t> own{};     ///< This shard's, in the order to try them.
  TuningShard shard{};

  [[nodiscard]] std::vector<Variant> variants_at(std::span<const std::size_t> indices) const;
};

struct SweepLimits {
  std::size_t max_variants = 0;  ///< 0 tries them all.
  bool has_time_limit = false;
  std::uint64_t seed = 0;
  TuningShard shard{};
};

/// Throws `bad_option` for a shard that doesn't exist.
[[nodiscard]] SweepPlan plan_sweep(std::vector<Variant> all, const SweepLimits& limits);

/// Finds a variant's index in a list.
class VariantIndex {
public:
  explicit VariantIndex(std::span<const Variant> all);
  [[nodiscard]] std::size_t of(const Variant& variant) const;

private:
  std::map<std::string, std::size_t> indices_;
};

}  // namespace cukload::detail
