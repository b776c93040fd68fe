#include <cukload/cukload.hpp>

#include "harness/check.hpp"
#include "harness/paths.hpp"
#include "stand_in/stand_in.hpp"
#include "support/text.hpp"

#include <cuda.h>

#include <algorithm>
#include <stdexcept>

namespace cukload::test {
namespace {

constexpr std::string_view code = R"(
  #if TILE == 3
  #error no tile of three
  #endif
  template <int N> __global__ void fill(int* out) { *out = N; })";

constexpr TimingOptions brief{.min_samples = 3, .max_samples = 3, .cold_cache = false};

struct WithSweep {
  WithSweep() {
    stand_in::reset();
    options.launch = [](const Kernel& kernel, const Variant& variant, StreamView stream) {
      kernel.launch({.grid = 1, .block = variant["TILE"], .stream = stream}, nullptr);
    };
    options.progress = [this](const VariantResult& result, std::size_t, std::size_t) {
      tried.push_back(result.variant.text("TILE"));
    };
  }

  /// The variants that this call tried.
  std::string sweep() {
    tried.clear();
    tuning = tune(Device(), problem, options);
    return detail::join(tried, " ");
  }

  [[nodiscard]] VariantResult result_of(int tile) const {
    const auto found = std::ranges::find(tuning.results, tile, [](const auto& item) { return item.variant["TILE"]; });
    REQUIRE((found != tuning.results.end()));
    return *found;
  }

  Scratch scratch;
  TuningProblem problem{
      .source = scratch.write("fill.cu", code), .kernel = "fill<TILE>", .size = "1", .folder = scratch / "results"};
  TuningOptions options{.vary = {{"TILE", {1, 2, 4}}}, .leaders = 2, .timing = brief, .leader_timing = brief};
  std::vector<std::string> tried;
  Tuning tuning;
};

TEST_CASE_FIXTURE(WithSweep, "a sweep passes over failures, and its winner is ready to load") {
  options.vary = {{"TILE", {1, 2, 3, 4, 8, 2048}}};
  options.check = [](const Variant& variant) { return variant["TILE"] != 2; };
  options.max_registers = [](const Variant&) { return 48; };
  CHECK_EQ(sweep(), "1 2 3 4 8 2048");
  CHECK_EQ(to_string(result_of(2).status), "wrong");
  CHECK_EQ(to_string(result_of(3).status), "compile_failed");
  check_contains(result_of(3).reason, {"no tile of three"});
  CHECK_EQ(to_string(result_of(2048).status), "cannot_launch");
  CHECK_EQ(std::ranges::count(tuning.results, true, &VariantResult::retimed), 2);

  const Device gpu;
  const Tuned best = find_tuned(gpu, problem).value_or(Tuned{});
  CHECK_EQ(best.variant.label(), tuning.results.front().variant.label());
  CHECK_EQ(best.variant.label(), tuning.winner.value_or(Tuned{}).variant.label());
  CHECK_EQ(best.options.max_registers, 48);
  check_contains(gpu.load(problem.source, best.options).kernel(best.kernel).info().symbol,
                 {"ILi" + best.variant.text("TILE")});

  problem.size = "2";
  std::string why_not;
  CHECK_FALSE(find_tuned(gpu, problem, &why_not).has_value());
  check_contains(why_not, {"the problem size was '1' and is '2'"});
  CHECK_EQ(detail::join(stand_in::record().misuses, "; "), "");
}

TEST_CASE_FIXTURE(WithSweep, "an interrupted sweep resumes") {
  const auto progress = options.progress;
  options.progress = [](const VariantResult&, std::size_t done, std::size_t total) {
    if (done == 2 && total == 3) throw std::runtime_error("enough");
  };
  CHECK_THROWS_AS(sweep(), std::runtime_error);
  CHECK_FALSE(find_tuned(Device(), problem).has_value());
  options.progress = progress;
  CHECK_EQ(sweep(), "4");
  CHECK_EQ(sweep(), "");
  CHECK(tuning.winner.has_value());
  options.resume = false;
  CHECK_EQ(sweep(), "1 2 4");
}

TEST_CASE_FIXTURE(WithSweep, "a fault stops the sweep, and the next one goes on after it") {
  CUctx_st* const context = stand_in::create_context(0);
  const auto launch = options.launch;
  options.launch = [&](const Kernel& kernel, const Variant& variant, StreamView stream) {
    launch(kernel, variant, stream);
    if (variant["TILE"] == 2) stand_in::fault(context, CUDA_ERROR_ILLEGAL_ADDRESS);
  };
  check_error(ErrorCode::kernel_fault, {"TILE=2", "kept"}, [&] { tune(Device::borrow(context), problem, options); });
  stand_in::destroy_context(context);
  CHECK_EQ(sweep(), "4");
  CHECK_EQ(to_string(result_of(2).status), "faulted");
  CHECK_EQ(to_string(result_of(1).status), "ok");
}

TEST_CASE_FIXTURE(WithSweep, "shards add up, and a budget leaves the rest untried") {
  options.shard = {.index = 1, .count = 2};
  CHECK_EQ(sweep(), "2");
  CHECK_EQ(tuning.untried, 2);
  options.shard = {.index = 0, .count = 2};
  options.max_variants = 1;
  CHECK_EQ(sweep(), "1");
  options.max_variants = 0;
  CHECK_EQ(sweep(), "4");
  CHECK_EQ(tuning.untried, 0);

  problem.size = "2";
  options.shard = {};
  options.max_seconds = 1e-9;
  CHECK_EQ(sweep(), "1");
}

TEST_CASE_FIXTURE(WithSweep, "a stored leader that no longer passes its check doesn't win") {
  sweep();
  options.check = [](const Variant&) { return true; };
  CHECK_EQ(sweep(), "1 2 4");
  const int former = tuning.results.front().variant["TILE"];
  options.leaders = 3;
  options.check = [&](const Variant& variant) { return variant["TILE"] != former; };
  CHECK_EQ(sweep(), "");
  CHECK_EQ(to_string(result_of(former).status), "wrong");
  CHECK_NE(find_tuned(Device(), problem).value_or(Tuned{}).variant["TILE"], former);
}

TEST_CASE_FIXTURE(WithSweep, "the caller's mistakes are thrown, and blame no variant") {
  const auto launch = std::exchange(options.launch, nullptr);
  check_error(ErrorCode::bad_option, {"launch"}, [&] { sweep(); });
  options.launch = [](const Kernel& kernel, const Variant&, StreamView) { kernel.launch({.grid = 1, .block = 1}); };
  check_error(ErrorCode::bad_argument, {"1 argument"}, [&] { sweep(); });
  options.launch = launch;
  CHECK_EQ(sweep(), "1 2 4");
}

TEST_CASE_FIXTURE(WithSweep, "an edit of the source stops the sweep") {
  options.progress = [&](const VariantResult&, std::size_t, std::size_t) { scratch.write("fill.cu", "int x;"); };
  check_error(ErrorCode::io, {"source fill.cu has changed"}, [&] { sweep(); });
}

}  // namespace
}  // namespace cukload::test
