#pragma once

// The one sweep, which both `cukload::tune` and the command run.

#include <cukload/error.hpp>

#include "tuning/store.hpp"
#include "tuning/sweep_plan.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace cukload::detail {

/// What came of trying one variant.
struct VariantTrial {
  VariantResult result{};
  ErrorCode code = ErrorCode::check_failed;  ///< Meaningful only if the variant failed.
  std::vector<std::string> warnings{};
};

/// Compiles, checks and times variants for a sweep. The library does that in its own process, and the command in a
/// child. Variants go by their index in `SweepPlan::all`, and `upcoming` are worth compiling meanwhile.
class VariantTester {
public:
  VariantTester() = default;
  VariantTester(const VariantTester&) = delete;
  VariantTester(VariantTester&&) = delete;
  VariantTester& operator=(const VariantTester&) = delete;
  VariantTester& operator=(VariantTester&&) = delete;
  virtual ~VariantTester() = default;

  /// Whether `take_baseline` must be called before the next variant. The baseline fixes the inputs and expected
  /// results.
  [[nodiscard]] virtual bool needs_baseline() const { return false; }
  [[nodiscard]] virtual VariantTrial take_baseline(std::size_t /*variant*/, std::span<const std::size_t> /*upcoming*/) {
    return {};
  }

  [[nodiscard]] virtual VariantTrial try_variant(std::size_t variant, std::span<const std::size_t> upcoming) = 0;
  /// Checks the variants again, and times them in turn. If some fail, it may return only the failures. It returns
  /// nothing if several variants failed as a group, and the sweep then passes them one at a time.
  [[nodiscard]] virtual std::vector<VariantTrial> retime(std::span<const std::size_t> variants) = 0;

  /// Throws if the source has changed, since variants compiled from the new text don't belong under the store's key.
  virtual void require_same_source() const = 0;
  /// Throws if no further variant can run after this one, whose result has been stored.
  virtual void require_usable_after(const VariantResult& /*result*/) const {}
};

/// Which call times the leaders again, and so names the winner.
enum class SweepEnding : std::uint8_t {
  each_call,   ///< Every call does, among its own shard's variants.
  last_shard,  ///< The last shard to end does, among all variants, unless the stored winner still stands.
};

struct SweepOptions {
  std::string id{};  ///< From `sweep_id`.
  SweepEnding ending = SweepEnding::each_call;
  bool resumes = true;
  double max_seconds = 0;  ///< Start no further variant after this long; 0 sets no limit.
  std::size_t leaders = 5;
  std::size_t look_ahead = 1;  ///< How many variants may be compiling at once.
  /// Stored as the reason of each variant that passes. A stored winner with a different mark is checked again.
  std::string passed_mark{};

  std::function<void(std::size_t total)> on_start{};
  std::function<void(const VariantResult&, std::size_t done, std::size_t total)> on_result{};
  std::function<void()> before_concluding{};
};

struct SweepOutcome {
  std::vector<VariantResult> results{};  ///< Ranked, with those of earlier runs and other shards.
  std::optional<VariantResult> winner{};
  std::size_t tried = 0;    ///< Variants that this call tried.
  std::size_t resumed = 0;  ///< This shard's variants that had a stored result.
  std::size_t untried = 0;  ///< Sampled variants with no result, over all shards.
  std::optional<Variant> baseline{};
  std::optional<Error> first_failure{};
  std::vector<std::string> warnings{};  ///< The baseline's and the winner's.
};

/// Tries this shard's variants, stores each result as it comes, and then times the leaders again.
[[nodiscard]] SweepOutcome run_sweep(const SweepPlan& plan, const SweepOptions& options, VariantTester& tester,
                                     TuningStore& store);

}  // namespace cukload::detail
