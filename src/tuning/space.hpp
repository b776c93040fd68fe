#pragma once

// Which variants a sweep tries, and what each is compiled as.

#include <cukload/tuning.hpp>

#include <set>
#include <span>

namespace cukload::detail {

/// The most combinations, before any constraint.
inline constexpr std::size_t max_combinations = 100'000;

/// Every combination that `where` admits, the last parameter changing fastest. Throws `bad_option` for a bad or
/// repeated name or value, or if none is admitted; and `limit_exceeded` before it calls `where`.
[[nodiscard]] std::vector<Variant> enumerate_variants(std::span<const TuningParameter> parameters,
                                                      const std::function<bool(const Variant&)>& where = {});

/// Returns `count` variants, or all for 0: the first variant, then others in an order that depends only on the seed and
/// their values. A smaller sample is a prefix of a larger one, so a time limit may cut it anywhere.
[[nodiscard]] std::vector<Variant> sample_variants(std::vector<Variant> variants, std::size_t count,
                                                   std::uint64_t seed = 0);

/// Every `count`th variant from `index` on. Throws `bad_option` unless `index < count`.
[[nodiscard]] std::vector<Variant> shard_variants(std::span<const Variant> variants, TuningShard shard);

/// Equal for the same values, in whatever order the parameters were given.
[[nodiscard]] std::string variant_id(const Variant& variant);

/// Names a whole space, before sampling and sharding. `method` is whatever else a result depends on and the key
/// doesn't hold, such as how it is checked and timed. Only results of one sweep are resumed from and compared.
[[nodiscard]] std::string sweep_id(std::span<const Variant> variants, std::string_view method = {});

/// "matmul<16>" for "matmul<TILE>".
[[nodiscard]] std::string variant_kernel(std::string_view kernel, const Variant& variant);

/// The options with the variant's macros, its cap unless that is 0, and `kernel` if it is a template instance.
/// Throws `bad_option` if the options already define a varied name.
[[nodiscard]] CompileOptions variant_options(CompileOptions options, std::string_view kernel, const Variant& variant,
                                             int max_registers = 0, const std::set<std::string>& template_names = {});

/// Throws `compile_failed` if the compiler said that the source gives one of the variant's macros another value.
void require_not_redefined(const Variant& variant, const Image& image);

}  // namespace cukload::detail
